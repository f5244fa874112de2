//! The twelve fields of `mutants --json`, for the records that keep a mutation after its tree is gone.

/// Declares a struct that has the twelve fields and then its own, and a constructor `of` that takes
/// a [`Mutant`](crate::Mutant) and the values of its own fields.
///
/// The records are public structs with public fields, so they cannot share the twelve by holding
/// one common struct without breaking their users.
#[macro_export]
macro_rules! mutation_record {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident {
            $($(#[$field_attribute:meta])* $visibility:vis $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$attribute])*
        pub struct $name {
            pub id: String,
            pub file: String,
            pub line: usize,
            pub column: usize,
            /// Offsets into the file's bytes.
            pub start: usize,
            pub end: usize,
            pub original: String,
            pub replacement: String,
            pub operator: String,
            pub rule: String,
            pub keyword: String,
            pub weight: f64,
            $($(#[$field_attribute])* $visibility $field: $type,)*
        }

        impl $name {
            pub(crate) fn of(mutant: $crate::Mutant, $($field: $type),*) -> Self {
                Self {
                    id: mutant.id,
                    file: mutant.file,
                    line: mutant.line,
                    column: mutant.column,
                    start: mutant.start,
                    end: mutant.end,
                    original: mutant.original,
                    replacement: mutant.replacement,
                    operator: mutant.operator,
                    rule: mutant.rule,
                    keyword: mutant.keyword.to_string(),
                    weight: mutant.weight,
                    $($field,)*
                }
            }
        }
    };
}
