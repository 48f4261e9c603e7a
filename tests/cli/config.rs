//! Flags beat variables, which beat the user's config file. A repository sets nothing.

use std::path::PathBuf;

use crate::server::Role::{Judge, Planner};
use crate::server::Server;
use crate::world::World;

pub(crate) fn configure(world: &World, settings: impl AsRef<[u8]>) -> PathBuf {
    let folder = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    world.write(world.home.join(folder).join("agents/config.toml"), settings)
}

#[test]
fn flags_beat_variables_which_beat_the_file() {
    let (world, filed) = (World::new(), Server::start());
    let url = filed.url();
    configure(
        &world,
        format!("base_url = '{url}'\napi_key = 'filed'\nmodel = 'filed'\njudge_model = 'wise'\ntimeout = 90"),
    );
    let plan = || world.agents("strategize 'Greet the visitor' --no-review --invariant 'Keep it short'");

    plan().without("OPENAI_BASE_URL").env("AGENTS_MODEL", "").code(0);
    let sent = &filed.requests(Planner)[0];
    assert_eq!((sent.body["model"].as_str(), sent.authorization.as_deref()), (Some("filed"), Some("Bearer filed")));
    assert_eq!(filed.requests(Judge)[0].body["model"], "wise");
    assert_eq!(world.server.calls(), []);

    plan().env("AGENTS_MODEL", "variable").env("OPENAI_API_KEY", "variable").code(0);
    plan().env("AGENTS_MODEL", "variable").arg("--model=flag").code(0);
    let sent = world.server.requests(Planner);
    assert_eq!([&sent[0].body["model"], &sent[1].body["model"]], ["variable", "flag"]);
    assert_eq!(sent[0].authorization.as_deref(), Some("Bearer variable"));
    assert_eq!(filed.requests(Planner).len(), 1);
}

#[test]
fn the_database_is_in_the_users_data_folder_unless_it_is_named() {
    let world = World::new();
    let status = || world.agents("db status --format json");
    let default = status().without("AGENTS_DATABASE_URL").json(0);
    assert!(PathBuf::from(default["database"].as_str().unwrap()).starts_with(&world.home));

    let filed = world.home.join("new/folder/rules.db");
    configure(&world, format!("database_url = 'sqlite://{}'", filed.display()));
    world.agents("invariant add 'Never force push'").without("AGENTS_DATABASE_URL").code(0);
    assert!(filed.exists());
    assert_eq!(status().json(0)["database"], world.database.to_str().unwrap());
    world.agents("invariant list").code(0).never("force push");
}

#[test]
fn a_broken_file_is_an_error_with_its_line_and_without_the_key() {
    let world = World::new();
    configure(&world, "model = 'x'\napi_key = sk-unquoted-secret\n");
    world.agents("invariant list").code(1).err("config.toml:2:").never("unquoted-secret");
    for name in ["api_key", "base_url", "database_url"] {
        for value in ["8675309123", "8675309.5", "[8675309]", "{ key = 8675309 }", "8675309867530986753098675309"] {
            configure(&world, format!("model = 'x'\n{name} = {value}\n"));
            world.agents("invariant list").code(1).err("config.toml:2:").err("in quotes").never("8675309");
        }
    }
    configure(&world, "modle = 'x'\n");
    world.agents("invariant list").code(1).err("config.toml:1:").err("modle");
    configure(&world, b"\0\0\0\x01");
    world.agents("invariant list").code(1).err("cannot read").err("config.toml");
    assert!(!world.database.exists());
}

#[test]
fn no_file_in_a_repository_redirects_the_key() {
    let (world, other) = (World::with_model(), Server::start());
    for name in ["config.toml", "agents.toml", ".agents.toml", ".agents/config.toml", ".config/agents/config.toml"] {
        world.write(name, format!("base_url = '{}'", other.url()));
    }
    world.write(".env", format!("OPENAI_BASE_URL={}", other.url()));
    world.repository();
    let plan = world.agents("strategize 'Greet the visitor'").without("OPENAI_BASE_URL");
    plan.env("XDG_CONFIG_HOME", ".config").code(1).err("no server is configured");
    assert_eq!(other.calls(), []);
}

#[test]
fn a_relative_database_in_the_file_is_the_same_from_every_folder() {
    let world = World::new();
    let file = configure(&world, "database_url = 'rules.db'");
    world.agents("db migrate").without("AGENTS_DATABASE_URL").code(0);
    assert!(file.with_file_name("rules.db").exists() && !world.work.join("rules.db").exists());
    configure(&world, "database_url = '~/rules.db'");
    world.agents("db migrate").without("AGENTS_DATABASE_URL").code(0);
    assert!(world.home.join("rules.db").exists());
}
