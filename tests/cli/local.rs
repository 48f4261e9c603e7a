//! The embedded model as a planner: when it is offered, what it may do, and what is said of its work.

#[cfg(feature = "local")]
mod download;
#[cfg(feature = "local")]
mod hub;
#[cfg(feature = "local")]
mod planning;

use crate::world::World;

#[test]
fn the_embedded_model_is_never_the_judge() {
    let world = World::new();
    let check = || world.agents("check 'Greet the visitor' --invariant 'Keep the tone friendly'");
    for name in ["local", "local:some/model"] {
        check().env("AGENTS_MODEL", name).code(0).out("1 unverified");
        check().env("AGENTS_MODEL", name).arg("--strict").code(5);
        check().env("AGENTS_JUDGE_MODEL", name).code(2).err("too small to be the judge");
    }
    assert_eq!(world.server.calls(), []);
    check().env("AGENTS_MODEL", "localized").code(0).out("1 passed");
}

#[test]
#[cfg(not(feature = "local"))]
fn a_build_without_the_feature_says_so_and_offers_nothing() {
    let world = World::new();
    world.agents("strategize Greet --model local").code(1).err("made without the embedded model").err("features");
    let unnamed = world.agents("strategize Greet").env("PATH", crate::programs::path_without_programs(&world));
    unnamed.without("OPENAI_BASE_URL").terminal(100).code(1).never("local");
}
