DROP TABLE events;
DROP TABLE waivers;
