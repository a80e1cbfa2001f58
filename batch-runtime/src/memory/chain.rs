use serde::{Deserialize, Serialize};

use crate::engine::{Block, Decode, Feed, Reader, Saved, Source, restore, store};
use crate::error::{Place, Result};
use crate::job::Job;

const VERSION: u64 = 1;

/// Reads one source after another.
pub trait Chain: Source {
    /// Gives this source's items, and then those of `next`.
    fn chain<B: Source>(self, next: B) -> Chained<Self, B> {
        Chained(self, next)
    }
}

impl<S: Source> Chain for S {}

/// The source that [`Chain::chain`] makes.
#[derive(Debug, Clone)]
pub struct Chained<A, B>(A, B);

#[derive(Default, Serialize, Deserialize)]
struct Position {
    /// Kept once the second has begun, so that a change in the first is still noticed.
    first: Option<Saved>,
    second: Option<Saved>,
}

pub enum Either<A, B> {
    First(A),
    /// With the first source's last position.
    Second(B, Option<Saved>),
}

impl<A: Default, B> Default for Either<A, B> {
    fn default() -> Self {
        Self::First(A::default())
    }
}

impl<A: Source, B: Source> Source for Chained<A, B> {
    type Block = Either<A::Block, B::Block>;
    type Reader = Chained<A::Reader, B::Reader>;
}

impl<'a, T, A: Decode<'a, T>, B: Decode<'a, T>> Decode<'a, T> for Chained<A, B> {
    fn open(self, job: &Job) -> Result<Self::Reader> {
        Ok(Chained(self.0.open(job)?, self.1.open(job)?))
    }

    #[inline(always)]
    fn decode(block: &'a Self::Block, index: usize) -> Result<T> {
        match block {
            Either::First(block) => A::decode(block, index),
            Either::Second(block, _) => B::decode(block, index),
        }
    }
}

impl<A: Reader, B: Reader> Reader for Chained<A, B> {
    type Block = Either<A::Block, B::Block>;

    fn can_resume(&self) -> bool {
        self.0.can_resume() && self.1.can_resume()
    }

    fn changed(&mut self, position: &Saved) -> Result<Option<String>> {
        let Position { first, second } = restore(position, VERSION)?;
        match first.map_or(Ok(None), |first| self.0.changed(&first))? {
            None => second.map_or(Ok(None), |second| self.1.changed(&second)),
            change => Ok(change),
        }
    }

    fn read(self, position: Option<&Saved>, feed: &mut Feed<'_, Self::Block>) -> Result {
        let Position { mut first, second } =
            position.map_or(Ok(Position::default()), |saved| restore(saved, VERSION))?;
        if second.is_none() {
            feed.relay(self.0, first.clone().as_ref(), |block| {
                first = Some(block.position(block.items())?);
                Ok(Either::First(block))
            })?;
        }
        feed.relay(self.1, second.as_ref(), |block| {
            Ok(Either::Second(block, first.clone()))
        })
    }
}

impl<A: Block, B: Block> Either<A, B> {
    fn inner(&self) -> &dyn Block {
        match self {
            Self::First(block) => block,
            Self::Second(block, _) => block,
        }
    }
}

impl<A: Block + Default, B: Block> Block for Either<A, B> {
    fn items(&self) -> usize {
        self.inner().items()
    }

    fn bytes(&self) -> usize {
        self.inner().bytes()
    }

    fn clear(&mut self) {
        *self = Self::default();
    }

    fn position(&self, items: usize) -> Result<Saved> {
        let within = Some(self.inner().position(items)?);
        let position = match self {
            Self::First(_) => Position {
                first: within,
                second: None,
            },
            Self::Second(_, first) => Position {
                first: first.clone(),
                second: within,
            },
        };
        store(&position, VERSION)
    }

    fn source(&self) -> &str {
        self.inner().source()
    }

    fn place(&self, index: usize) -> Place {
        self.inner().place(index)
    }

    fn raw(&self, index: usize) -> String {
        self.inner().raw(index)
    }
}
