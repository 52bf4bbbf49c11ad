"""The nodes' counts in Prometheus's text format."""

from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from impasto import metrics


def as_text(reports: list[metrics.Report], logged: int | None, projected: int | None) -> bytes:
    """`logged` and `projected` are the log's last sequence and PostgreSQL's, if those stores answer."""

    class Gathered(Collector):
        def collect(self) -> Iterator[Metric]:
            yield from _of_all(reports, logged, projected)
            yield from (_of_each(metric, reports) for metric in metrics.ALL.values())

    return generate_latest(Gathered())


def _of_all(reports: list[metrics.Report], logged: int | None, projected: int | None) -> Iterator[Metric]:
    lag = None if logged is None or projected is None else max(0, logged - projected)
    for name, meaning, value in (
        ("log_up", "Whether NATS answers.", int(logged is not None)),
        ("read_models_up", "Whether PostgreSQL answers.", int(projected is not None)),
        ("log_sequence", "The log's last sequence.", logged),
        ("projected_sequence", "The last sequence that PostgreSQL holds.", projected),
        ("projection_lag_messages", "Messages of the log that PostgreSQL does not hold yet.", lag),
        ("nodes", "Nodes that answered this scrape.", len(reports)),
    ):
        yield GaugeMetricFamily(f"impasto_{name}", meaning, value)
    about = GaugeMetricFamily("impasto_node_info", "Which process a node is.")
    for report in reports:
        about.add_sample(about.name, {"node": report.node, **report.about}, 1)
    yield about


def _of_each(metric: metrics.Metric, reports: list[metrics.Report]) -> Metric:
    name = f"impasto_{metric.name}"
    counted = [(report.node, report.values.get(metric.name, {})) for report in reports]
    if isinstance(metric, metrics.Timings):
        timings = HistogramMetricFamily(name, metric.meaning, labels=["node"])
        for node, values in counted:
            counts = accumulate(values.get(label, 0) for label in metric.LABELS)
            timings.add_metric([node], list(zip(metric.LABELS, counts, strict=True)), values.get("", 0))
        return timings
    labels = ["node", metric.label] if metric.label else ["node"]
    family: CounterMetricFamily | GaugeMetricFamily
    family = (CounterMetricFamily if metric.kind == "counter" else GaugeMetricFamily)(
        name, metric.meaning, labels=labels
    )
    for node, values in counted:
        for label, value in sorted(values.items()):
            family.add_metric([node, label][: len(labels)], value)
    return family
