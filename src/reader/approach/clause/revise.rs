//! What only the rest of a sentence shows, so that one pass from the left cannot see it.

use crate::reader::approach::word::{Link, Stance, Word};
use crate::reader::english::{Ending, Shape, Tags, Term};

pub(super) fn revise(words: &mut [Word]) {
    join_particles(words);
    carry_objects_forward(words);
    notice_roads_not_taken(words);
    notice_topics(words);
    notice_requests(words);
    notice_switched_off(words);
    notice_entries(words);
    notice_dependencies(words);
}

/// "Take the call out" is "take out the call".
fn join_particles(words: &mut [Word]) {
    for at in 0..words.len() {
        let particle = words[at].token.text.split(' ').next().filter(|first| Term::exact(first).is(Tags::PARTICLE));
        if let Some(verb) = words[at].verb.filter(|&verb| verb < at)
            && let Some(joined) = particle.and_then(|particle| words[verb].token.with_particle(particle))
        {
            words[verb].reword(joined);
        }
    }
}

/// In "open the file and add a line" and "find the check and change it", the later verb acts on the earlier object.
fn carry_objects_forward(words: &mut [Word]) {
    let verbs: Vec<usize> = (0..words.len()).filter(|&at| words[at].link == Link::Verb).collect();
    for (&first, &second) in verbs.iter().zip(verbs.iter().skip(1)) {
        let elsewhere = words.iter().any(|word| word.verb == Some(second) && word.path.is_some());
        let visited = words[first].is(Tags::VISIT) && words[second].is(Tags::WRITE);
        let by_pronoun = !words[first].is(Tags::WRITE | Tags::USE | Tags::ACT)
            && words[second].is(Tags::ALTER)
            && words.get(second + 1).is_some_and(|next| next.is(Tags::PRONOUN));
        if (visited || by_pronoun) && !elsewhere && words[second].stance == Stance::Proposed {
            for word in words.iter_mut().filter(|word| word.verb == Some(first) && word.link != Link::Verb) {
                word.verb = Some(second);
                if visited && matches!(word.link, Link::Object | Link::Target) {
                    word.link = Link::Place;
                }
            }
        }
    }
}

/// "I could use X, but …" and "normally I use X; here …" turn X down.
fn notice_roads_not_taken(words: &mut [Word]) {
    let Some(turn) = words.iter().position(|word| word.token.text == "but" || word.token.is_mark(';')) else { return };
    if words[..turn].iter().take(3).any(|word| word.is(Tags::HABIT)) {
        words[..turn].iter_mut().for_each(|word| word.stance = Stance::Mentioned);
    }
}

/// "An alternative to X", "a note saying X" and "stop people from doing X" do not bring X in, nor does "X-free".
fn notice_topics(words: &mut [Word]) {
    for at in 1..words.len() {
        let (before, word) = (&words[at - 1], &words[at]);
        if word.token.text == "free" && before.token.span.end + 1 == word.token.span.start {
            words[at - 1].stance = words[at - 1].stance.max(Stance::Denied);
            continue;
        }
        let is_gerund = word.token.is_verb(Ending::Ing);
        let is_stopped =
            before.is(Tags::POLICE) || (before.is(Tags::FROM) && words[..at].iter().any(|verb| verb.is(Tags::POLICE)));
        let (stance, start) = match () {
            () if before.is(Tags::TOPICAL) && word.is(Tags::TO | Tags::ABOUT | Tags::OF) => (Stance::Mentioned, at + 1),
            () if is_gerund && word.is(Tags::TELL) && before.is(Tags::WRITING) => (Stance::Mentioned, at + 1),
            () if is_gerund && is_stopped => (Stance::Denied, at),
            () => continue,
        };
        let goes_on = |word: &&mut Word| !word.token.is_punctuation() && !word.is(Tags::AND | Tags::THEN | Tags::WITH);
        words[start..].iter_mut().take_while(goes_on).for_each(|word| word.stance = word.stance.max(stance));
    }
}

/// In "ask a designer to approve it", somebody else approves, if anyone does.
fn notice_requests(words: &mut [Word]) {
    for at in 1..words.len() {
        let asks = |verb: usize| words[verb].is(Tags::APPROVAL) && verb + 2 < at;
        let is_asked = words[at - 1].is(Tags::TO) && words[at - 1].verb.is_some_and(asks);
        let task = words[at..].iter_mut().take_while(|word| is_asked && word.verb == Some(at));
        task.for_each(|word| word.stance = word.stance.max(Stance::Stated));
    }
}

/// "With `sandbox` off" does without it.
fn notice_switched_off(words: &mut [Word]) {
    for at in 1..words.len() {
        let is_off =
            words[at].token.text == "off" || (words[at].is(Tags::OMIT) && words[at].token.ending == Ending::Ed);
        let setting = &mut words[at - 1];
        if is_off && setting.token.shape == Shape::Code && setting.link == Link::Means {
            setting.stance = setting.stance.max(Stance::Denied);
        }
    }
}

/// What is added to an ignore file or a deny list is only named there.
fn notice_entries(words: &mut [Word]) {
    let denylist = Term::named("denylist");
    let is_list = |word: &&Word| {
        (word.is_file(".*ignore") || word.token.term == denylist) && matches!(word.link, Link::Place | Link::Target)
    };
    let Some(verb) = words.iter().find(is_list).and_then(|list| list.verb) else { return };
    for word in words.iter_mut().filter(|word| word.verb == Some(verb) && word.link == Link::Object) {
        word.stance = Stance::Mentioned;
    }
}

/// What is installed or pulled in by name is a dependency, whether or not that is said.
fn notice_dependencies(words: &mut [Word]) {
    let dependency = Term::named("dependency");
    for at in 0..words.len() {
        let word = &words[at];
        let Some(verb) = word.verb.filter(|_| word.link == Link::Object && word.path.is_none()) else { continue };
        let is_named =
            word.is(Tags::NAME) || (word.token.shape == Shape::Code && !word.token.text.contains([' ', '(', '.', '@']));
        let is_bare = verb + 1 == at && word.token.is_content() && word.token.ending == Ending::None;
        if words[verb].is(Tags::INSTALL) && (is_named || is_bare) {
            words[at].kinds.push(dependency);
        }
    }
}
