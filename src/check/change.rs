//! A check on a changed file: all of its keys must hold for that one file.

use super::area::Area;
use super::counting::{self, Fresh, Moves, Novelty};
use super::outcome::{MAX_MATCHES, NOT_FULLY_CHECKED, NoAnswer, Outcome};
use super::pattern::{LazyRegex, Pattern};
use super::scene::{File, Scene, Side};
use super::syntax::language_of;
use crate::invariant::{Certainty, Check, Companion, Evidence, InvariantError};
use crate::repo::{ChangeKind, Trial};
use crate::subject::Subject;

#[derive(Debug)]
pub(super) struct ChangeCheck {
    area: Area,
    on: Vec<ChangeKind>,
    /// Each with whether the text must have it, or must lack it.
    contains: Vec<(Pattern, bool)>,
    lacks: Option<Pattern>,
    /// `adds` looks at the text after, and `removes` at the text before.
    counted: Vec<(Pattern, Side)>,
    if_changed: Vec<ChangeCheck>,
    unless_changed: Vec<ChangeCheck>,
    is_net: bool,
    certainty: Certainty,
    /// Whether its `succeeds` may be run.
    is_trusted: bool,
    /// As they are written, for the reason of a hit.
    written: Check,
}

/// Where a check holds in a file, and how surely.
type Places = Vec<(Certainty, String, Evidence)>;

impl ChangeCheck {
    pub(super) fn new(check: &Check, is_trusted: bool) -> Result<Self, InvariantError> {
        let companions = |entries: &[Companion]| {
            let compile = |entry: &Companion| match entry {
                Companion::Glob(glob) => Self::new(&Check { paths: vec![glob.clone()], ..Check::default() }, false),
                Companion::Check(check) => Self::new(check, false),
            };
            entries.iter().map(compile).collect::<Result<Vec<_>, _>>()
        };
        let contains = [(&check.if_contains, true), (&check.unless_contains, false)];
        let regex =
            |(source, must): (&Option<String>, _)| Some((Pattern::Regex(LazyRegex::for_file(source.as_ref()?)), must));
        let counted = [(&check.adds, Side::After), (&check.removes, Side::Before)];
        Ok(Self {
            area: Area::new(&check.paths, &check.except)?,
            on: check.on.clone(),
            contains: contains.into_iter().filter_map(regex).collect(),
            lacks: check.lacks.as_ref().map(Pattern::new),
            counted: counted
                .into_iter()
                .filter_map(|(wanted, side)| Some((Pattern::new(wanted.as_ref()?), side)))
                .collect(),
            if_changed: companions(&check.if_changed)?,
            unless_changed: companions(&check.unless_changed)?,
            is_net: check.net.unwrap_or(true),
            certainty: Certainty::sure_if(!check.doubtful),
            is_trusted,
            written: check.clone(),
        })
    }

    pub(super) fn search_ahead(&self, file: &File<'_>) {
        if self.selects(file).is_some() && self.text_holds(file).unwrap_or(true) {
            // What is found, and what goes wrong, is kept with the file.
            self.counted.iter().for_each(|(pattern, side)| drop(counting::difference(file, pattern, *side)));
        }
    }

    pub(super) fn apply(
        &self,
        rule_area: &Area,
        scene: &Scene<'_>,
        outcome: &mut Outcome,
    ) -> Result<(), InvariantError> {
        let mut moves: Vec<Option<Moves>> = self.counted.iter().map(|_| None).collect();
        let mut companions = None;
        for file in &scene.files {
            let Some(certainty) = self.selects(file).zip(rule_area.holds(file.touch)).map(|(a, b)| a.min(b)) else {
                continue;
            };
            let mut search = Search { check: self, rule_area, scene, file, moves: &mut moves, gap: None };
            let places = search.places().and_then(|places| {
                let stands =
                    places.is_empty() || companions.get_or_insert_with(|| self.companions_hold(scene)).clone()?;
                Ok(if stands { places } else { Vec::new() })
            });
            let gap = match places {
                Ok(places) => {
                    for (own, reason, evidence) in places {
                        let reason = self.failure(scene).ok().flatten().unwrap_or(reason + &self.companion_reason());
                        outcome.hit(own.min(certainty).min(self.certainty), reason, evidence);
                    }
                    search.gap
                }
                Err(NoAnswer::Unseen(why)) => Some(why),
                Err(NoAnswer::Invalid(bad)) => return Err(bad.into()),
            };
            gap.into_iter()
                .for_each(|why| outcome.cannot_see(format!("{} {NOT_FULLY_CHECKED}, because {why}", file.path())));
        }
        if self.area.may_be_reached(scene.deeds) && rule_area.may_be_reached(scene.deeds) {
            outcome.cannot_see("it may change files that it does not name");
        }
        Ok(())
    }

    /// Whether the keys about the path hold.
    fn selects(&self, file: &File<'_>) -> Option<Certainty> {
        // A plan's code block says what will be written, and nothing of what goes or is missing.
        let is_for_snippets = matches!(self.counted[..], [(_, Side::After)]) && self.lacks.is_none();
        let fits = (self.on.is_empty() || self.on.contains(&file.touch.file.kind))
            && (is_for_snippets || !file.touch.is_snippet());
        let is_guess = file.touch.is_snippet() && !self.contains.is_empty();
        Some(self.area.holds(file.touch).filter(|_| fits)?.min(file.touch.certainty).min(Certainty::sure_if(!is_guess)))
    }

    /// Whether `if_contains`, `unless_contains` and `lacks` hold.
    fn text_holds(&self, file: &File<'_>) -> Result<bool, NoAnswer> {
        let side = if file.touch.file.kind == ChangeKind::Delete { Side::Before } else { Side::After };
        for (pattern, must) in &self.contains {
            if counting::has(file, pattern, side)? != *must {
                return Ok(false);
            }
        }
        self.lacks.as_ref().map_or(Ok(true), |pattern| counting::lacks(file, pattern))
    }

    /// Whether the keys about the rest of the change hold.
    fn companions_hold(&self, scene: &Scene<'_>) -> Result<bool, NoAnswer> {
        if self.if_changed.is_empty() && self.unless_changed.is_empty() && self.written.succeeds.is_none() {
            return Ok(true);
        }
        if !matches!(scene.subject, Subject::Change(change) if change.is_whole) {
            return Err("the check waits for the whole change".into());
        }
        if !(self.if_changed.is_empty() || any_changed(&self.if_changed, scene)?)
            || any_changed(&self.unless_changed, scene)?
        {
            return Ok(false);
        }
        Ok(self.written.succeeds.is_none() || self.failure(scene)?.is_some())
    }

    /// How its `succeeds` failed, if it has one that did.
    fn failure(&self, scene: &Scene<'_>) -> Result<Option<String>, NoAnswer> {
        let (Some(line), Subject::Change(change)) = (&self.written.succeeds, scene.subject) else { return Ok(None) };
        let trial = match &change.testbed {
            None => Trial::Inconclusive("was not run".to_owned()),
            Some(_) if !self.is_trusted => Trial::Inconclusive("is not run until `agents trust`".to_owned()),
            Some(testbed) => testbed.run(line),
        };
        match trial {
            Trial::Succeeded => Ok(None),
            Trial::Failed(output) => Ok(Some(format!("`{line}` fails: {output}"))),
            Trial::Inconclusive(why) => Err(NoAnswer::Unseen(format!("`{line}` {why}"))),
        }
    }

    /// Whether it holds for a file as another check's companion, for which any change to a match will do.
    fn is_met_by(&self, file: &File<'_>, scene: &Scene<'_>) -> Result<bool, NoAnswer> {
        if self.selects(file).is_none() || !self.text_holds(file)? {
            return Ok(false);
        }
        for (pattern, side) in &self.counted {
            let difference = counting::difference(file, pattern, *side)?;
            if difference.fresh.is_empty() {
                return difference.gap.map_or(Ok(false), |why| Err(NoAnswer::Unseen(why)));
            }
        }
        self.companions_hold(scene)
    }

    fn companion_reason(&self) -> String {
        let names = |checks: &[Self]| {
            let globs: Vec<_> =
                checks.iter().flat_map(|check| &check.written.paths).map(|glob| format!("`{glob}`")).collect();
            if globs.is_empty() { "another file".to_owned() } else { crate::text::excerpt(&globs.join(" or "), 120) }
        };
        let with = (!self.if_changed.is_empty()).then(|| format!(", together with {}", names(&self.if_changed)));
        let without = (!self.unless_changed.is_empty())
            .then(|| format!(", without the change to {} that goes with it", names(&self.unless_changed)));
        with.into_iter().chain(without).collect()
    }
}

fn any_changed(companions: &[ChangeCheck], scene: &Scene<'_>) -> Result<bool, NoAnswer> {
    let mut unanswered = Ok(false);
    for (companion, file) in
        companions.iter().flat_map(|companion| scene.files.iter().map(move |file| (companion, file)))
    {
        match companion.is_met_by(file, scene) {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            Err(why) => unanswered = Err(why),
        }
    }
    unanswered
}

/// One check on one file.
struct Search<'s, 'a> {
    check: &'s ChangeCheck,
    rule_area: &'s Area,
    scene: &'s Scene<'a>,
    file: &'s File<'a>,
    /// For each counted pattern, found when the first file needs them.
    moves: &'s mut [Option<Moves>],
    gap: Option<String>,
}

impl Search<'_, '_> {
    fn places(&mut self) -> Result<Places, NoAnswer> {
        let (check, file) = (self.check, self.file);
        if !check.text_holds(file)? {
            return Ok(Vec::new());
        }
        let mut places = None::<Places>;
        for position in 0..check.counted.len() {
            let found = self.counted_places(position)?;
            let Some(best) = found.iter().map(|(certainty, ..)| *certainty).max() else { return Ok(Vec::new()) };
            places.get_or_insert(found).iter_mut().for_each(|(certainty, ..)| *certainty = best.min(*certainty));
        }
        Ok(places.unwrap_or_else(|| {
            let reason = match &check.lacks {
                Some(pattern) => format!("the file lacks {pattern}"),
                None => format!("it {} a file that the check covers", verb(file.touch.file.kind)),
            };
            vec![(Certainty::Sure, reason, self.scene.file_evidence(file))]
        }))
    }

    fn counted_places(&mut self, position: usize) -> Result<Places, NoAnswer> {
        let (pattern, side) = &self.check.counted[position];
        let difference = counting::difference(self.file, pattern, *side)?;
        self.gap = self.gap.take().or(difference.gap);
        let mut places = Vec::new();
        for fresh in &difference.fresh {
            let is_sure = match (self.move_of(position, fresh), fresh.novelty) {
                (Some(Certainty::Sure), _) => continue,
                (Some(Certainty::Doubtful), _) | (None, Novelty::Line) => false,
                (None, Novelty::Text) => !self.check.is_net,
                (None, Novelty::Count) => true,
            };
            let verb = match (fresh.novelty, side) {
                (Novelty::Count, Side::After) => "adds",
                (Novelty::Count, Side::Before) => "removes",
                _ => "changes",
            };
            if places.len() < MAX_MATCHES || (is_sure && places.len() < 2 * MAX_MATCHES) {
                let evidence = self.scene.evidence(self.file, *side, &fresh.found);
                places.push((
                    Certainty::sure_if(is_sure && !difference.is_guess),
                    format!("it {verb} {pattern}"),
                    evidence,
                ));
            }
        }
        Ok(places)
    }

    fn move_of(&mut self, position: usize, fresh: &Fresh) -> Option<Certainty> {
        let (pattern, side) = &self.check.counted[position];
        let is_checked = |file: &File<'_>| self.check.area.covers(file.path()) && self.rule_area.covers(file.path());
        let others = self.scene.files.iter().filter(|file| self.scene.files.len() > 1 && file.touch.span.is_none());
        // A structure means something else in another language, and parsing those files would be for nothing.
        let is_akin = |file: &&File<'_>| {
            is_checked(file)
                || matches!(pattern, Pattern::Regex(_))
                || language_of(file.path()) == language_of(self.file.path())
        };
        let files = others.filter(is_akin).map(|file| (file, is_checked(file)));
        self.moves[position].get_or_insert_with(|| Moves::among(files, pattern, *side)).explain(self.file, fresh)
    }
}

fn verb(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::Create => "creates",
        ChangeKind::Modify => "modifies",
        ChangeKind::Delete => "deletes",
    }
}
