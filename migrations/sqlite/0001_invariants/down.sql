DROP TABLE log;
DROP TABLE invariants;
DROP TABLE current_plans;
DROP TABLE plans;
DROP TABLE project_links;
DROP TABLE projects;
