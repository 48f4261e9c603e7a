CREATE TABLE waivers (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id BIGINT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    -- An id, or the name of a rule in a repository's file, which has no row to refer to.
    invariant TEXT NOT NULL,
    reason TEXT NOT NULL CHECK (reason <> ''),
    -- Globs, as JSON.
    paths TEXT NOT NULL,
    once BOOLEAN NOT NULL,
    actor TEXT NOT NULL,
    machine TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL,
    expires_at TIMESTAMP NOT NULL
);

-- Each block, warning, question and use of a waiver.
CREATE TABLE events (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Since 1970, in UTC: the back ends share no function that takes the day from a time.
    day INTEGER NOT NULL,
    -- Its remote or its folder. A clone that only has the rules of its file belongs to no project.
    repository TEXT NOT NULL,
    invariant TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('blocked', 'warned', 'asked', 'waived')),
    created_at TIMESTAMP NOT NULL,
    door TEXT NOT NULL,
    actor TEXT NOT NULL,
    file TEXT,
    excerpt TEXT NOT NULL
);
-- A report is counted from this index alone, in its order.
CREATE INDEX events_by_day ON events (day, invariant, kind, repository, created_at);
