CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    plan_id BIGINT NOT NULL REFERENCES plans (id) ON DELETE CASCADE,
    goal TEXT NOT NULL,
    model TEXT NOT NULL,
    status TEXT NOT NULL
        CHECK (status IN ('unfinished', 'blocked', 'failed', 'needs_human_intervention', 'accepted')),
    strategy TEXT,
    created_at TIMESTAMP NOT NULL
);
CREATE INDEX runs_by_plan ON runs (plan_id);

CREATE TABLE attempts (
    run_id BIGINT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    draft TEXT NOT NULL,
    score DOUBLE PRECISION NOT NULL,
    valid BOOLEAN NOT NULL,
    findings TEXT NOT NULL,
    PRIMARY KEY (run_id, number)
);
