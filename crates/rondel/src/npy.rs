//! The header of NumPy's `.npy`, in which both tokens and msbwt's runs are kept.

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// What a header such as `{'descr': '|u1', 'fortran_order': False, 'shape': (1234,), }` says.
pub struct Header {
    /// The type, such as `|u1`.
    pub code: String,
    pub fortran_order: bool,
    pub shape: Vec<u64>,
    /// The bytes before the array.
    pub size: usize,
}

impl Header {
    /// `None` unless a file starts with a whole header, of an array that has no fields.
    pub fn read(file: &[u8]) -> Option<Self> {
        let (len, rest) = match file.strip_prefix(MAGIC)? {
            [1, 0, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
            [2 | 3, 0, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
            _ => return None,
        };
        let text = rest.get(..len as usize)?;
        let size = file.len() - rest.len() + text.len();
        let text: String = str::from_utf8(text).ok()?.split_whitespace().collect();
        let field = |start: &str, end| Some(text.split_once(start)?.1.split_once(end)?.0);
        // Python 2 wrote an L after a long integer.
        let len = |len: &str| len.trim_end_matches('L').parse().ok();
        Some(Self {
            code: field("'descr':'", '\'')?.into(),
            fortran_order: text.contains("'fortran_order':True"),
            shape: field("'shape':(", ')')?
                .split_terminator(',')
                .map(len)
                .collect::<Option<_>>()?,
            size,
        })
    }
}
