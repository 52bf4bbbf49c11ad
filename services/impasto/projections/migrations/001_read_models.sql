-- Everything here is computed from the log, and `impasto rebuild` computes it again.

CREATE TABLE log_position (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    log text NOT NULL,
    sequence bigint NOT NULL
);

CREATE TABLE canvases (
    id text COLLATE "C" PRIMARY KEY,
    owner text NOT NULL,
    name text NOT NULL,
    revision bigint NOT NULL,
    elements integer NOT NULL,
    created double precision NOT NULL,
    updated double precision NOT NULL,
    sequence bigint NOT NULL,
    changes_since_snapshot bigint NOT NULL
);

CREATE TABLE records (
    canvas text COLLATE "C",
    root text COLLATE "C",
    id text COLLATE "C",
    fields jsonb NOT NULL,
    search text NOT NULL, -- Its name and text, case-folded. Empty once it is removed.
    PRIMARY KEY (canvas, root, id)
) WITH (fillfactor = 80);

CREATE VIEW pages AS SELECT canvas, id, fields FROM records WHERE root = 'pages';
CREATE VIEW boards AS SELECT canvas, id, fields FROM records WHERE root = 'boards';
CREATE VIEW elements AS SELECT canvas, id, fields FROM records WHERE root = 'elements';

CREATE TABLE events (
    canvas text COLLATE "C" NOT NULL,
    sequence bigint NOT NULL,
    revision bigint,
    turn text COLLATE "C",
    "user" text COLLATE "C" NOT NULL,
    tool text,
    request_id text COLLATE "C",
    body text NOT NULL -- The event as JSON. Arguments can hold \u0000, which jsonb refuses.
);
CREATE INDEX ON events (canvas, revision) WHERE revision IS NOT NULL;
CREATE INDEX ON events (canvas, turn) WHERE turn IS NOT NULL;
CREATE INDEX ON events (canvas, "user", request_id) WHERE request_id IS NOT NULL;

CREATE VIEW calls AS SELECT * FROM events WHERE tool IS NOT NULL;

-- Each record's own history, which undo reads.
CREATE TABLE changes (
    canvas text COLLATE "C",
    root text COLLATE "C",
    id text COLLATE "C",
    revision bigint,
    turn text COLLATE "C" NOT NULL,
    entry text NOT NULL,
    PRIMARY KEY (canvas, root, id, revision)
);

CREATE TABLE turns (
    canvas text COLLATE "C",
    id text COLLATE "C",
    revision bigint, -- Its first. Null while it has changed nothing.
    undone boolean NOT NULL,
    summary text NOT NULL,
    PRIMARY KEY (canvas, id)
);
CREATE INDEX ON turns (canvas, revision);

CREATE TABLE snapshots (
    canvas text COLLATE "C" PRIMARY KEY,
    version integer NOT NULL,
    sequence bigint NOT NULL,
    hash text NOT NULL,
    state bytea NOT NULL,
    document bytea NOT NULL
);
