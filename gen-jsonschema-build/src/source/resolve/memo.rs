//! Remembers answers, in the presence of cycles.
//!
//! ```text
//! mod a { pub use crate::b::*; }
//! mod b { pub use crate::a::*; pub struct Id; }
//! ```
//!
//! Looking for a name in `a` leads to `b`, and back to `a`. A question that meets itself is taken
//! to have no answer there. What is found under that assumption is provisional: it serves until
//! the first question of the cycle is answered, which is what keeps the work linear.

use super::{Candidate, Reach, Space};
use crate::source::{ImportId, ModuleId, Program};
use std::collections::HashMap;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Import(ImportId, Space, Reach),
    Name(Lookup),
}

/// One name in one module.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Lookup {
    pub module: ModuleId,
    pub name: String,
    pub space: Space,
    /// The name must be visible in this module. `None` looks from another crate.
    pub viewer: Option<ModuleId>,
    pub reach: Reach,
}

pub(super) struct Answer {
    pub candidates: Vec<Candidate>,
    pub is_provisional: bool,
}

/// Questions are numbered in the order in which they are asked.
enum State {
    Open {
        number: usize,
        was_assumed_empty: bool,
    },
    Provisional {
        candidates: Vec<Candidate>,
        leans_on: usize,
    },
    Final(Vec<Candidate>),
}

#[derive(Default)]
pub(super) struct Memo {
    states: HashMap<Question, State>,
    provisional: Vec<Question>,
    asked: usize,
    /// The first open question that the one being answered has met.
    leans_on: Option<usize>,
}

impl Memo {
    fn lean_on(&mut self, number: usize) {
        self.leans_on = Some(self.leans_on.map_or(number, |earlier| earlier.min(number)));
    }

    fn recall(&mut self, question: &Question) -> Option<Answer> {
        let (candidates, leans_on) = match self.states.get_mut(question)? {
            State::Final(candidates) => (candidates.clone(), None),
            State::Provisional {
                candidates,
                leans_on,
            } => (candidates.clone(), Some(*leans_on)),
            State::Open {
                number,
                was_assumed_empty,
            } => {
                *was_assumed_empty = true;
                (Vec::new(), Some(*number))
            }
        };
        if let Some(number) = leans_on {
            self.lean_on(number);
        }
        Some(Answer {
            candidates,
            is_provisional: leans_on.is_some(),
        })
    }

    /// Deals with the provisional answers from `start` on, once a question around them has its own.
    fn review(&mut self, start: usize, has_refuted: bool, ends_cycle: bool) {
        for question in self.provisional.split_off(start) {
            let Some(State::Provisional {
                candidates,
                leans_on,
            }) = self.states.remove(&question)
            else {
                continue;
            };
            let is_empty = !candidates.iter().any(Candidate::is_firm);
            if ends_cycle {
                // If each question that was assumed to have no answer really has none, the provisional answers stand.
                if is_empty && !has_refuted {
                    self.states.insert(question, State::Final(candidates));
                }
            } else if !is_empty {
                self.states.insert(
                    question.clone(),
                    State::Provisional {
                        candidates,
                        leans_on,
                    },
                );
                self.provisional.push(question);
            }
        }
    }
}

impl Program<'_> {
    pub(super) fn ask(
        &mut self,
        question: Question,
        find: impl FnOnce(&mut Self) -> Vec<Candidate>,
    ) -> Answer {
        let memo = &mut self.resolver.memo;
        if let Some(answer) = memo.recall(&question) {
            return answer;
        }
        let (number, start, outer) = (memo.asked, memo.provisional.len(), memo.leans_on.take());
        memo.asked += 1;
        memo.states.insert(
            question.clone(),
            State::Open {
                number,
                was_assumed_empty: false,
            },
        );

        let candidates = find(self);

        let memo = &mut self.resolver.memo;
        let was_assumed_empty = matches!(
            memo.states.get(&question),
            Some(State::Open {
                was_assumed_empty: true,
                ..
            })
        );
        let has_refuted = was_assumed_empty && candidates.iter().any(Candidate::is_firm);
        let leans_on = std::mem::replace(&mut memo.leans_on, outer).filter(|first| *first < number);
        if has_refuted || leans_on.is_none() {
            memo.review(start, has_refuted, leans_on.is_none());
        }
        let state = match leans_on {
            Some(leans_on) => {
                memo.lean_on(leans_on);
                memo.provisional.push(question.clone());
                State::Provisional {
                    candidates: candidates.clone(),
                    leans_on,
                }
            }
            None => State::Final(candidates.clone()),
        };
        memo.states.insert(question, state);
        Answer {
            candidates,
            is_provisional: leans_on.is_some(),
        }
    }

    /// Runs `work` and forgets its answers. While macros are being expanded, a name that is not
    /// there yet may still come.
    pub(in crate::source) fn with_scratch_memo<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::take(&mut self.resolver.memo);
        self.resolver.scratch_depth += 1;
        let result = work(self);
        self.resolver.scratch_depth -= 1;
        self.resolver.memo = outer;
        result
    }
}
