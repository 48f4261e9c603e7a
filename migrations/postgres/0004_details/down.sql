ALTER TABLE runs DROP COLUMN base_commit;
DROP TABLE trusts;
ALTER TABLE log DROP COLUMN invariant_name;
DROP INDEX invariants_by_name;
ALTER TABLE invariants DROP COLUMN asks;
ALTER TABLE invariants DROP COLUMN overrides_name;
ALTER TABLE invariants DROP COLUMN details;
ALTER TABLE invariants DROP COLUMN name;
