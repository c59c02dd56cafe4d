//! The host's errors as Python's exceptions.

use std::io;

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use rondel::tokens::Fault;
use rondel::{pack, run};
use rondel_host::Error;

use crate::arguments::invalid;

pub fn raised(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let of_io = |cause: &io::Error| match cause.get_ref().and_then(|inner| ours(inner)) {
        Some(ours) => ours,
        None => io::Error::new(cause.kind(), error.to_string()).into(),
    };
    let is_argument = matches!(error, Error::Tokens(_));
    match error.root() {
        Error::Io { cause, .. } => of_io(cause),
        Error::Tokens(tokens) => match &tokens.fault {
            Fault::Io(cause) => of_io(cause),
            Fault::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
            Fault::NoDtype if is_argument => invalid(format!("{error}; pass dtype")),
            Fault::NoSeparator if is_argument => invalid(format!("{error}; pass eos or bos")),
            _ => invalid(&error),
        },
        Error::Run(run::Error::Pack(pack::Error::OutOfMemory { .. })) => {
            PyMemoryError::new_err(error.to_string())
        }
        Error::Foreign(cause) => ours(&**cause).unwrap_or_else(|| invalid(&error)),
        _ => invalid(&error),
    }
}

/// An exception that has passed through the host, such as `KeyboardInterrupt`.
fn ours(cause: &(dyn std::error::Error + 'static)) -> Option<PyErr> {
    cause.downcast_ref::<PyErr>().map(|error| Python::attach(|py| error.clone_ref(py)))
}

/// Fails at Ctrl-C.
pub fn pulse() -> io::Result<()> {
    Python::attach(|py| py.check_signals()).map_err(io::Error::other)
}

/// The `OSError` that Python would raise, with the file's name.
pub fn unreadable(path: &std::path::Path) -> impl FnOnce(io::Error) -> PyErr {
    |cause| raised(Error::Io { path: path.into(), cause })
}
