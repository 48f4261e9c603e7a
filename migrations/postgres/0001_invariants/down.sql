DROP TABLE log;
DROP FUNCTION log_refuses_change;
DROP TABLE invariants;
DROP TABLE current_plans;
DROP TABLE plans;
DROP TABLE project_links;
DROP TABLE projects;
