"""axe-core's rules of accessibility."""

from pathlib import Path

AXE = Path(__file__).parents[2] / "services/web/node_modules/axe-core/axe.min.js"


# The themes differ in their colours alone, so the second is checked for contrast alone.
SERIOUS_FINDINGS = """async () => {
    const findings = [];
    for (const [theme, runOnly] of [["dark", ["color-contrast"]], ["light", undefined]]) {
        document.documentElement.dataset.theme = theme;
        for (const animation of document.getAnimations())
            if (animation.effect.getComputedTiming().endTime < Infinity) animation.finish();
        const { violations } = await axe.run({ runOnly, resultTypes: ["violations"] });
        for (const { id, impact, nodes } of violations)
            if (impact === "serious" || impact === "critical")
                findings.push(...nodes.map((node) => `${theme} ${id} ${node.html} ${node.failureSummary}`));
    }
    return findings;
}"""
