//! The tables as diesel sees them. `migrations/` defines them.

use chrono::{NaiveDateTime, SubsecRound, Utc};

/// The time as a column keeps it.
pub(super) fn now() -> NaiveDateTime {
    Utc::now().naive_utc().trunc_subsecs(0)
}

/// PostgreSQL's text cannot hold NUL, and a model's reply may.
pub(super) fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

diesel::table! {
    projects { id -> BigInt, name -> Text, created_at -> Timestamp }
}

diesel::table! {
    project_links (kind, machine, value) {
        kind -> Text,
        machine -> Text,
        value -> Text,
        by_hand -> Bool,
        project_id -> BigInt,
    }
}

diesel::table! {
    plans { id -> BigInt, project_id -> BigInt, goal -> Nullable<Text>, created_at -> Timestamp }
}

diesel::table! {
    current_plans (machine, path) { machine -> Text, path -> Text, plan_id -> BigInt }
}

diesel::table! {
    invariants {
        id -> BigInt,
        scope -> Text,
        source_id -> Nullable<BigInt>,
        text -> Text,
        created_at -> Timestamp,
        locked -> Bool,
        severity -> Text,
        overrides -> Nullable<BigInt>,
        checks -> Text,
        name -> Nullable<Text>,
        details -> Text,
        overrides_name -> Nullable<Text>,
        asks -> Bool,
    }
}

diesel::table! {
    log {
        id -> BigInt,
        created_at -> Timestamp,
        actor -> Text,
        action -> Text,
        invariant_id -> Nullable<BigInt>,
        scope -> Text,
        source_id -> Nullable<BigInt>,
        text -> Text,
        reason -> Nullable<Text>,
        detail -> Nullable<Text>,
        invariant_name -> Nullable<Text>,
    }
}

diesel::table! {
    runs {
        id -> BigInt,
        plan_id -> BigInt,
        goal -> Text,
        model -> Text,
        status -> Text,
        strategy -> Nullable<Text>,
        created_at -> Timestamp,
        base_commit -> Nullable<Text>,
    }
}

diesel::table! {
    attempts (run_id, number) {
        run_id -> BigInt,
        number -> Integer,
        draft -> Text,
        score -> Double,
        valid -> Bool,
        findings -> Text,
    }
}

diesel::table! {
    rulings (digest) { digest -> Text, reply -> Text, created_at -> Timestamp }
}

diesel::table! {
    trusts (machine, path, digest) { machine -> Text, path -> Text, digest -> Text, created_at -> Timestamp }
}

diesel::table! {
    waivers {
        id -> BigInt,
        project_id -> BigInt,
        invariant -> Text,
        reason -> Text,
        paths -> Text,
        once -> Bool,
        actor -> Text,
        machine -> Text,
        created_at -> Timestamp,
        expires_at -> Timestamp,
    }
}

diesel::table! {
    events {
        id -> BigInt,
        day -> Integer,
        repository -> Text,
        invariant -> Text,
        kind -> Text,
        created_at -> Timestamp,
        door -> Text,
        actor -> Text,
        file -> Nullable<Text>,
        excerpt -> Text,
    }
}

diesel::table! {
    __diesel_schema_migrations (version) { version -> Text }
}

diesel::allow_tables_to_appear_in_same_query!(plans, current_plans);
