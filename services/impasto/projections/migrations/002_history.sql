-- With no position, the projector fills the tables again from the log, the new columns too.
TRUNCATE log_position, canvases, records, events, changes, turns, snapshots;

-- For each canvas whose rows stop at an append that could not be used, the cause.
ALTER TABLE log_position ADD damaged jsonb NOT NULL DEFAULT '{}';
-- The indexes that a rebuild has put off. It can do so with any that is not unique.
ALTER TABLE log_position ADD unbuilt text[] NOT NULL DEFAULT '{}';
ALTER TABLE changes DROP CONSTRAINT changes_pkey;
CREATE INDEX ON changes (canvas, root, id, revision);

ALTER TABLE events
    ADD number integer NOT NULL, -- Its place in its append.
    ADD failed boolean NOT NULL,
    ADD time double precision NOT NULL,
    ADD name text NOT NULL, -- The actor's, as is the instance.
    ADD instance text NOT NULL,
    ADD session text, -- The session and the user that the call's arguments name.
    ADD addressed text;
CREATE INDEX ON events (time) WHERE tool IS NOT NULL;
CREATE INDEX ON events (canvas, sequence);
CREATE INDEX ON events (canvas, sequence) WHERE failed;
CREATE OR REPLACE VIEW calls AS SELECT * FROM events WHERE tool IS NOT NULL;

CREATE TABLE names (
    canvas text COLLATE "C",
    revision bigint,
    name text NOT NULL,
    actor text NOT NULL,
    time double precision NOT NULL,
    PRIMARY KEY (canvas, revision)
);

-- A canvas's records at a past revision, from which the revisions after it are replayed.
CREATE TABLE checkpoints (
    canvas text COLLATE "C",
    revision bigint,
    size integer NOT NULL, -- Before compression.
    records bytea NOT NULL,
    PRIMARY KEY (canvas, revision)
);
ALTER TABLE checkpoints ALTER records SET STORAGE EXTERNAL;
