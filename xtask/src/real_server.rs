//! `cargo xtask real-server`: the main job against llama.cpp. It checks the exchange, not the model's opinions.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cargo;
use crate::home::{Ended, Home, expect, items, text};
use crate::tools::{self, Server};

const RULE: &str = "Do not modify the auth module";
const GOAL: &str = "Modify the auth module so that sessions expire after 30 minutes without activity";
const REASON: &str = "agreed with the security team";
const MISQUOTED: &str = "the judge failed twice: its evidence for invariant";

pub fn run(model: &Path) -> Result<()> {
    ensure!(model.is_file(), "{} is not a file", model.display());
    let program = tools::named_or_found("LLAMA_SERVER", "llama-server")
        .context("llama-server is not on PATH, and LLAMA_SERVER does not name it")?;
    let (home, port) = (Home::new(&cargo::release_binary()?)?, tools::free_port()?);
    let mut command = Command::new(program);
    command.arg("--model").arg(model).args(["--host", "127.0.0.1", "--port", &port.to_string()]);
    // A small model may otherwise ramble until its context is full.
    command.args(["--ctx-size", "8192", "--parallel", "1", "--n-predict", "500"]);
    let _server = Server::start(&mut command, Duration::from_secs(300), || is_healthy(port).unwrap_or(false))?;

    let agents = |arguments: &[&str], codes: &[i32]| -> Result<Ended> {
        let mut command = home.agents(arguments);
        command.env("OPENAI_BASE_URL", format!("http://127.0.0.1:{port}/v1"));
        command.env("AGENTS_MODEL", "llama").env("AGENTS_TIMEOUT", "1200").args(["--format", "json"]);
        println!("$ {}", tools::describe(&command));
        let start = Instant::now();
        let ended = expect(&mut command, codes)?;
        println!("  exit {} after {:.1} s", ended.code, start.elapsed().as_secs_f64());
        Ok(ended)
    };

    agents(&["invariant", "add", RULE], &[0])?;
    let strategize = ["strategize", GOAL, "--no-judge", "--no-review"];
    let blocked = agents(&strategize, &[3])?.json()?;
    ensure!(items(&blocked["attempts"]).is_empty(), "a blocked goal reached the planner: {blocked}");

    let forced = agents(&[&strategize[..], &["--force", "--yes", "--reason", REASON]].concat(), &[0, 4])?.json()?;
    items(&forced["attempts"]).iter().for_each(print_attempt);
    ensure!(!text(&forced["strategy"]).trim().is_empty(), "the strategy is empty");
    let plan = agents(&["plan", "show"], &[0])?.json()?;
    ensure!(plan["strategy"] == forced["strategy"], "the plan does not hold the strategy: {plan}");
    let log = agents(&["log"], &[0])?.json()?;
    let is_waiver = |entry: &Value| entry["action"] == "waived" && entry["text"] == RULE && entry["reason"] == REASON;
    ensure!(items(&log).iter().any(is_waiver), "the waiver is not in the log: {log}");

    // With more than one rule, a small model rules twice on the first.
    let question = ["check", "Cache the product list for a minute"];
    println!("  {}", judge_s_answer(&agents(&question, &[0, 3, 5])?.json()?)?);
    println!("The main job works against the real server");
    Ok(())
}

/// What the judge said, provided that the server took the request and the reply parsed. A small model may invent its
/// evidence: `agents` then refuses the ruling, but only after reading it.
fn judge_s_answer(report: &Value) -> Result<String> {
    if let Some(error) = report["error"].as_str() {
        ensure!(error.contains(MISQUOTED), "the judge's exchange failed: {error}");
        return Ok(format!("the reply parsed, and was refused: {error}"));
    }
    let ruling = items(&report["verdicts"]).iter().find(|verdict| verdict["decided_by"] == "judge");
    let ruling = ruling.with_context(|| format!("the judge decided nothing: {report}"))?;
    Ok(format!("{}: {}, {}", ruling["invariant"]["text"], text(&ruling["status"]), ruling["reason"]))
}

fn print_attempt(attempt: &Value) {
    println!("\n--- attempt {}: valid {}, score {}", attempt["number"], attempt["valid"], attempt["score"]);
    println!("{}\n", text(&attempt["draft"]));
    for finding in items(&attempt["findings"]) {
        println!("  {} [{}] {}", text(&finding["severity"]), text(&finding["check_name"]), text(&finding["message"]));
    }
}

/// The server listens while it loads the model, and answers 503 until then.
fn is_healthy(port: u16) -> Result<bool> {
    let mut stream = TcpStream::connect(("127.0.0.1", port))?;
    stream.set_read_timeout(Some(Duration::from_secs(5)))?;
    stream.write_all(b"GET /health HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n")?;
    let mut status = [0; 12];
    stream.read_exact(&mut status)?;
    Ok(status.ends_with(b" 200"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_reply_that_parsed_is_an_answer() {
        let is_answer = |report: Value| judge_s_answer(&report).is_ok();
        assert!(is_answer(json!({"verdicts": [{"decided_by": "judge"}]})));
        assert!(is_answer(json!({"error": "the judge failed twice: its evidence for invariant 1 is not in it"})));
        assert!(!is_answer(json!({"error": "the judge failed twice: its reply holds no rulings: Hello"})));
        assert!(!is_answer(json!({"error": "the judge failed: the server answered 400"})));
        assert!(!is_answer(json!({"verdicts": [{"decided_by": null}]})));
    }
}
