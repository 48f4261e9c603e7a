ALTER TABLE invariants ADD COLUMN name TEXT CHECK (name <> '');
-- Its source, paths, check tables and examples, as JSON.
ALTER TABLE invariants ADD COLUMN details TEXT NOT NULL DEFAULT '{}';
-- A rule in a repository's file has no row for `overrides` to refer to.
ALTER TABLE invariants ADD COLUMN overrides_name TEXT;
-- Severity `ask` is stored as `block` with this mark, so that it still blocks once the mark is dropped.
ALTER TABLE invariants ADD COLUMN asks BOOLEAN NOT NULL DEFAULT FALSE;
-- No two NULLs are equal, so the global scope needs a number here.
CREATE UNIQUE INDEX invariants_by_name ON invariants (scope, COALESCE(source_id, 0), name);

ALTER TABLE log ADD COLUMN invariant_name TEXT;

-- What a person has allowed the rules file of a folder to do, by a hash of it.
CREATE TABLE trusts (
    machine TEXT NOT NULL,
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    created_at TIMESTAMP NOT NULL,
    PRIMARY KEY (machine, path, digest)
);

-- The commit that was checked out when the run began, from which its plan's progress is measured.
ALTER TABLE runs ADD COLUMN base_commit TEXT;
