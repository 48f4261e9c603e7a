CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    created_at TIMESTAMP NOT NULL
);

-- What identifies a project: its remotes, and its folders on each machine.
CREATE TABLE project_links (
    kind TEXT NOT NULL CHECK (kind IN ('path', 'remote')),
    machine TEXT NOT NULL,
    value TEXT NOT NULL,
    by_hand BOOLEAN NOT NULL,
    project_id BIGINT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    PRIMARY KEY (kind, machine, value)
);

CREATE TABLE plans (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id BIGINT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    goal TEXT,
    created_at TIMESTAMP NOT NULL
);

CREATE TABLE current_plans (
    machine TEXT NOT NULL,
    path TEXT NOT NULL,
    plan_id BIGINT NOT NULL REFERENCES plans (id) ON DELETE CASCADE,
    PRIMARY KEY (machine, path)
);

CREATE TABLE invariants (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scope TEXT NOT NULL CHECK (scope IN ('plan', 'project', 'global')),
    source_id BIGINT,
    text TEXT NOT NULL CHECK (text <> ''),
    created_at TIMESTAMP NOT NULL,
    locked BOOLEAN NOT NULL DEFAULT FALSE,
    severity TEXT NOT NULL DEFAULT 'block' CHECK (severity IN ('block', 'warn')),
    overrides BIGINT REFERENCES invariants (id) ON DELETE SET NULL,
    checks TEXT NOT NULL DEFAULT '{}',
    -- A foreign key names one table, so source_id gets a generated column for each.
    -- Neither cascades: an invariant goes only by a removal that is logged.
    plan_id BIGINT GENERATED ALWAYS AS (CASE WHEN scope = 'plan' THEN source_id END) STORED
        REFERENCES plans (id),
    project_id BIGINT GENERATED ALWAYS AS (CASE WHEN scope = 'project' THEN source_id END) STORED
        REFERENCES projects (id),
    CHECK ((scope = 'global') = (source_id IS NULL))
);
CREATE INDEX invariants_by_source ON invariants (scope, source_id);

-- No foreign keys: an entry outlives what it is about.
CREATE TABLE log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    created_at TIMESTAMP NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    invariant_id BIGINT,
    scope TEXT NOT NULL,
    source_id BIGINT,
    text TEXT NOT NULL,
    reason TEXT,
    detail TEXT
);
CREATE TRIGGER log_refuses_update BEFORE UPDATE ON log
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER log_refuses_delete BEFORE DELETE ON log
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
