//! Undo and redo.

/// A value that is edited freely, and whose earlier settled states can be brought back.
pub struct History<T> {
    pub current: T,
    settled: T,
    past: Vec<T>,
    future: Vec<T>,
}

impl<T: Clone + PartialEq> History<T> {
    pub fn new(value: T) -> Self {
        Self { current: value.clone(), settled: value, past: Vec::new(), future: Vec::new() }
    }

    /// Makes all edits since the last call one step.
    pub fn settle(&mut self) {
        if self.current != self.settled {
            self.past.push(std::mem::replace(&mut self.settled, self.current.clone()));
            self.future.clear();
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) {
        self.settle();
        if let Some(earlier) = self.past.pop() {
            let left = self.jump_to(earlier);
            self.future.push(left);
        }
    }

    pub fn redo(&mut self) {
        self.settle();
        if let Some(later) = self.future.pop() {
            let left = self.jump_to(later);
            self.past.push(left);
        }
    }

    fn jump_to(&mut self, value: T) -> T {
        self.current = value.clone();
        std::mem::replace(&mut self.settled, value)
    }
}
