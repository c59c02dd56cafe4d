//! The ways in which a column can say where its text ends.

/// How a column records where its text ends. In every form the two have one length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form<S> {
    /// The text was given an end marker, which was then removed from this row of the
    /// column, as in libsais and libdivsufsort.
    Indexed(usize),
    /// There is no marker, and the text is the rotation in this row, as in bzip2.
    Cyclic(usize),
    /// The text is any number of strings, each ended by this marker, and the markers stay
    /// in the column. They sort before every other symbol, and among themselves in the
    /// order of their strings, as in ropebwt3. One string gives the textbook transform.
    Marked(S),
}

/// A [`Form`], or the one further form that an [`Alphabet`](super::Alphabet) can have.
#[derive(Clone, Copy, Debug)]
pub enum Ends<S> {
    Indexed(usize),
    Cyclic(usize),
    Marked(S),
    /// Like `Marked`, but the marker sorts where its value puts it.
    MarkedInPlace(S),
}

impl<S: Copy> Ends<S> {
    pub fn marker(self) -> Option<S> {
        match self {
            Self::Marked(marker) | Self::MarkedInPlace(marker) => Some(marker),
            _ => None,
        }
    }

    /// The marker, if it is in the column and sorts before every other symbol.
    pub fn first(self) -> Option<S> {
        if let Self::Marked(marker) = self { Some(marker) } else { None }
    }

    /// The row from which the marker was removed.
    pub fn removed(self) -> Option<usize> {
        if let Self::Indexed(index) = self { Some(index) } else { None }
    }

    pub fn map<T>(self, convert: impl FnOnce(S) -> T) -> Ends<T> {
        match self {
            Self::Indexed(index) => Ends::Indexed(index),
            Self::Cyclic(index) => Ends::Cyclic(index),
            Self::Marked(marker) => Ends::Marked(convert(marker)),
            Self::MarkedInPlace(marker) => Ends::MarkedInPlace(convert(marker)),
        }
    }
}

impl<S> From<Form<S>> for Ends<S> {
    fn from(form: Form<S>) -> Self {
        match form {
            Form::Indexed(index) => Self::Indexed(index),
            Form::Cyclic(index) => Self::Cyclic(index),
            Form::Marked(marker) => Self::Marked(marker),
        }
    }
}
