//! Runs the `agents` binary as a user would, in a cleared environment, against a scripted model server.

#![cfg(unix)]
#![expect(clippy::unwrap_used, clippy::panic, reason = "a helper that cannot do its job fails the test")]

mod activity;
mod agent;
mod check;
mod commands;
mod config;
mod database;
mod diff;
mod doctor;
mod faults;
mod force;
mod help;
mod hook;
mod import;
mod invariants;
mod judge;
mod local;
mod manual;
mod model_server;
mod onboarding;
mod plans;
mod postgres;
mod programs;
mod projects;
mod reader;
mod recipes;
mod released;
mod replay;
mod reports;
mod rulefile;
mod server;
mod shared_file;
mod strategize;
mod succeeds;
mod waivers;
mod world;
