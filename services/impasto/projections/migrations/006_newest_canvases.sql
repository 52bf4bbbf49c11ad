-- Lists go by `updated`, but an index on that would be written with every edit. These change once a minute at most.
ALTER TABLE canvases ADD minute bigint GENERATED ALWAYS AS (floor(updated / 60)) STORED;
CREATE INDEX ON canvases (minute);
CREATE INDEX ON canvases (owner, minute);
