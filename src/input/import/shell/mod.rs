//! Finds the `spark-submit` commands of a shell script by reading it. Nothing is ever run.
//!
//! Every branch of the script is read once. A variable whose value depends on the branch is unresolved after it.

mod arithmetic;
mod expand;
mod syntax;

use std::collections::BTreeMap;
use std::rc::Rc;

use expand::Variables;
pub use expand::{Word, unresolved};
use syntax::{Command, Parser, Part, RawWord, is_name_character};

/// Of functions and of scripts within scripts.
const DEEPEST: usize = 8;
/// Commands that mention a program without running it.
const ONLY_MENTION: &[&str] = &["echo", "printf", "which", "type", "test", "[", "[[", "grep", "pgrep", "ls", "logger"];
const RUN_THEIR_ARGUMENT: &[&str] = &["eval", "bash", "sh", "su", "ssh", "sudo", "docker", "kubectl"];
const DECLARE: &[&str] = &["export", "local", "readonly", "declare", "typeset"];

pub struct Submission {
    pub line: usize,
    pub arguments: Vec<Word>,
    /// The script's `SPARK_*` variables.
    pub environment: Vec<(String, Word)>,
}

pub fn mentions_spark_submit(text: &str) -> bool {
    ["spark-submit", "spark2-submit", "spark3-submit", "SPARK_SUBMIT}"].iter().any(|name| text.contains(name))
}

/// `None` if the script expands beyond reason.
pub fn submissions(script: &str) -> Option<Vec<Submission>> {
    let mut shell =
        Shell { variables: Variables::new(), functions: BTreeMap::new(), branches: Vec::new(), found: Vec::new() };
    shell.read(&Parser::new(&script.replace("\r\n", "\n"), 1).commands(), 0);
    shell.variables.afford(0).then_some(shell.found)
}

struct Shell {
    variables: Variables,
    functions: BTreeMap<String, Rc<[Command]>>,
    /// For each open `if`, `case` or loop: the variables set in it, with their values before it.
    branches: Vec<BTreeMap<String, Option<Vec<Word>>>>,
    found: Vec<Submission>,
}

impl Shell {
    fn read(&mut self, mut commands: &[Command], depth: usize) {
        while let Some((command, later)) = commands.split_first()
            && depth <= DEEPEST
            && self.variables.afford(size_of::<Command>())
        {
            commands = later;
            let name = match &command.words[..] {
                [keyword, name, ..] if keyword.bare_start() == "function" => name,
                [name] if command.defines_function => name,
                _ => {
                    self.command(command, depth);
                    continue;
                }
            };
            let mut open = braces(command);
            let end = later.iter().position(|command| {
                open += braces(command);
                open <= 0
            });
            let body;
            (body, commands) = later.split_at(end.map_or(later.len(), |end| end + 1));
            self.functions.insert(name.bare_start().to_owned(), body.into());
        }
    }

    fn command(&mut self, command: &Command, depth: usize) {
        let mut words = &command.words[..];
        while words.first().is_some_and(|word| self.keyword(word, &words[1..])) {
            words = &words[1..];
        }
        let assignments = words.iter().take_while(|word| assigned_name(word).is_some()).count();
        let program = words.get(assignments).map(RawWord::bare_start);
        if program.is_none_or(|program| DECLARE.contains(&program)) {
            self.branches.extend(command.is_conditional.then(BTreeMap::new));
            words.iter().for_each(|word| self.assign(word));
            if command.is_conditional {
                self.close_branch(words.first().map_or(0, |word| word.line));
            }
        } else {
            let arguments = words[assignments..].iter().flat_map(|word| self.variables.expand(word)).collect();
            // Assignments before a program hold for that program alone.
            self.branches.push(BTreeMap::new());
            words[..assignments].iter().for_each(|word| self.assign(word));
            let before = self.branches.pop().unwrap_or_default();
            self.call(arguments, words[assignments].line, depth);
            self.restore(before);
        }
        for script in std::mem::take(&mut self.variables.substituted) {
            self.read_within(&script, depth);
        }
        if command.ends_branch {
            self.undo_branch();
        }
    }

    /// Follows a word of the shell's own grammar, if this is one.
    fn keyword(&mut self, word: &RawWord, later: &[RawWord]) -> bool {
        match word.bare_start() {
            "if" | "case" | "while" | "until" => self.branches.push(BTreeMap::new()),
            "for" => {
                self.branches.push(BTreeMap::new());
                later.iter().take(1).for_each(|name| self.variables.forget(name.bare_start(), name.line));
            }
            "else" | "elif" => self.undo_branch(),
            "fi" | "esac" | "done" => self.close_branch(word.line),
            "then" | "do" | "{" | "}" | "!" => {}
            _ => return false,
        }
        true
    }

    fn restore(&mut self, before: BTreeMap<String, Option<Vec<Word>>>) {
        for (name, value) in before {
            match value {
                Some(value) => self.variables.values.insert(name, value),
                None => self.variables.values.remove(&name),
            };
        }
    }

    fn undo_branch(&mut self) {
        let before = self.branches.last().cloned().unwrap_or_default();
        self.variables.afford(before.values().flatten().flatten().map(|word| word.text.len() + 1).sum());
        self.restore(before);
    }

    fn close_branch(&mut self, line: usize) {
        for (name, before) in self.branches.pop().unwrap_or_default() {
            // What was only added to, as a list of options often is, keeps its certain part.
            let text = |words: &[Word]| words.iter().map(|word| word.text.clone() + " ").collect::<String>();
            let now = self.variables.values.get(&name).map(|words| text(words)).unwrap_or_default();
            let kept = before.clone().filter(|before| now.starts_with(&text(before)) && now != text(before));
            self.variables.forget(&name, line);
            if let Some((mut kept, unknown)) = kept.zip(self.variables.values.get_mut(&name)) {
                match &mut kept[..] {
                    [only] => only.text = format!("{} {}", only.text, unknown[0].text),
                    _ => kept.append(unknown),
                }
                *unknown = kept;
            }
            if let Some(outer) = self.branches.last_mut() {
                outer.entry(name).or_insert(before);
            }
        }
    }

    fn assign(&mut self, word: &RawWord) {
        let Some((name, appends)) = assigned_name(word) else { return };
        let before = self.variables.values.get(name).cloned();
        let mut value = before.clone().filter(|_| appends).unwrap_or_default();
        self.variables.afford(before.iter().flatten().map(|word| word.text.len() + 1).sum());
        if let Some(elements) = &word.array {
            value.extend(elements.iter().flat_map(|element| self.variables.expand(element)));
        } else {
            let mut right = word.clone();
            right.parts[0].0 = Part::Literal(word.bare_start().split_once('=').unwrap_or_default().1.into());
            let right = self.variables.expand_whole(&right);
            match value.first_mut() {
                Some(first) => first.text += &right.text,
                None => value.push(right),
            }
        }
        if let Some(branch) = self.branches.last_mut() {
            branch.entry(name.to_owned()).or_insert(before);
        }
        self.variables.values.insert(name.to_owned(), value);
    }

    fn call(&mut self, words: Vec<Word>, line: usize, depth: usize) {
        let Some((program, arguments)) = words.split_first() else { return };
        let program = program.text.as_str();
        let is_launcher = |word: &Word| mentions_spark_submit(&word.text) && !word.text.contains(char::is_whitespace);
        if let Some(body) = self.functions.get(program).cloned() {
            let outer = self.variables.values.insert("@".into(), arguments.to_vec());
            self.read(&body, depth + 1);
            self.restore([("@".into(), outer)].into());
        } else if program == "shift" {
            let count = arguments.first().map_or(Ok(1), |count| count.text.parse()).unwrap_or(usize::MAX);
            self.variables.values.entry("@".into()).and_modify(|all| drop(all.drain(..count.min(all.len()))));
        } else if program == "read" || program == "unset" {
            arguments.iter().for_each(|name| self.variables.forget(&name.text, line));
        } else if ONLY_MENTION.contains(&program) {
        } else if let Some(launcher) = words[..words.len() - 1].iter().position(is_launcher) {
            let spark = self.variables.values.range("SPARK_".to_owned().."SPARK`".to_owned());
            let environment = spark.filter_map(|(name, value)| Some((name.clone(), value.first()?.clone()))).collect();
            self.found.push(Submission { line, arguments: words[launcher + 1..].to_vec(), environment });
        } else if RUN_THEIR_ARGUMENT.contains(&program) {
            arguments.iter().for_each(|script| self.read_within(script, depth));
        }
    }

    fn read_within(&mut self, script: &Word, depth: usize) {
        if mentions_spark_submit(&script.text) && self.variables.afford(script.text.len()) {
            self.read(&Parser::new(&script.text, script.line).commands(), depth + 1);
        }
    }
}

/// The braces that a command opens, less those that it closes.
fn braces(command: &Command) -> i32 {
    command.words.iter().map(|word| i32::from(word.bare_start() == "{") - i32::from(word.bare_start() == "}")).sum()
}

/// Of `name=…`, with whether it is `name+=…`.
fn assigned_name(word: &RawWord) -> Option<(&str, bool)> {
    let left = word.bare_start().split_once('=')?.0;
    let name = left.trim_end_matches('+');
    (!name.is_empty() && name.chars().all(is_name_character)).then_some((name, name != left))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(script: &str) -> Vec<String> {
        let joined = |words: Vec<Word>| words.into_iter().map(|word| word.text).collect::<Vec<_>>().join("|");
        submissions(script).unwrap().into_iter().map(|found| joined(found.arguments)).collect()
    }

    #[test]
    fn words_are_those_that_bash_passes() {
        let cases = [
            ("spark-submit a\\\n  'b c' \"d \\\"e\" f\\ g \\\n", "a|b c|d \"e|f g"),
            ("spark-submit a \\\r\n  b\r\n", "a|b"),
            ("spark-submit a \\\n# b \\\n c", "a"),
            ("N=3; M=$((N * (2 + $N) - 1)); nohup $HOME/bin/spark-submit ${M}g > log 2>&1 &", "14g"),
            ("O='a b'\nO+=' c'\nspark-submit $O \"$O\"", "a|b|c|a b c"),
            ("a=(x # y\n 'z z')\na+=(w)\nexec spark-submit \"${a[@]}\" ${a[0]}", "x|z z|w|x"),
            (": ${A:=1}; export B=\"${B:-${A}2}\"; spark-submit $A $B", "1|12"),
            ("cat <<EOF\nspark-submit no\nEOF\necho spark-submit no; spark-submit yes", "yes"),
            ("C=\"spark-submit a 'b c'\"; eval \"$C\"", "a|b c"),
            ("id=$(spark-submit a | tail -1)", "a"),
            ("A=1; A=2 true; spark-submit $A", "1"),
        ];
        for (script, expected) in cases {
            assert_eq!(arguments(script), [expected], "{script}");
        }
    }

    #[test]
    fn a_function_submits_once_for_each_call() {
        let script =
            "go() {\n local m=$1; shift\n spark-submit $m \"$@\"\n}\nfunction idle { spark-submit no; }\ngo 1 a\ngo 2";
        assert_eq!(arguments(script), ["1|a", "2"]);
    }

    #[test]
    fn what_depends_on_the_run_is_named_and_not_guessed() {
        let cases = [
            ("spark-submit ${M}g $(cat secret)", "${M}g|$(…)"),
            ("M=1; if x; then M=2; fi; spark-submit $M", "${M}"),
            ("M=1; if x; then M=2; else spark-submit $M; fi", "1"),
            ("M=1; [ -n \"$BIG\" ] && M=2\nspark-submit $M", "${M}"),
            ("case $1 in a) M=1;; *) M=2;; esac; spark-submit $M", "${M}"),
            ("O='a b'; if x; then O=\"$O c\"; fi; spark-submit $O", "a|b|${O}"),
            ("for m in 1 2; do spark-submit $m; done", "${m}"),
        ];
        for (script, expected) in cases {
            assert_eq!(arguments(script), [expected], "{script}");
        }
    }

    #[test]
    fn a_script_that_explodes_is_refused() {
        assert!(submissions(&format!("a=xx\n{}", "a=$a$a\n".repeat(64))).is_none());
        assert!(submissions(&format!("f() {{\n{}}}\nf", "f\n".repeat(50))).is_none());
    }
}
