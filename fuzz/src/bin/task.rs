//! Task input. What the validator accepts has the same answer without it, and errors have a place.
#![no_main]

use rondel_fuzz::tasks::Task;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for task in [Task::Conductors, Task::Spiders, Task::Cipher] {
        let solve = |strict| task.solve(bytes, strict);
        let lenient = solve(false).map_err(|error| error.to_string());
        match solve(true) {
            Ok(answer) => assert_eq!(lenient.as_ref(), Ok(&answer)),
            Err(error) => assert!(error.to_string().starts_with("line ")),
        }
        assert!(lenient.err().is_none_or(|error| error.starts_with("line ")));
    }
});
