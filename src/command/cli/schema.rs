use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::Status;
use crate::base::error::Result;
use crate::report::Terminal;

/// Print the JSON Schema of recipes, or of what a command prints with --json
#[derive(clap::Args)]
#[command(after_help = "Example:\n  jsetup schema > jsetup.schema.json")]
pub struct Args {
    #[arg(default_value = "recipe")]
    of: Subject,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Subject {
    Recipe,
    /// Every command that takes targets, and any command's failure
    Targets,
    /// The record that `apply` and `verify` write in --out
    Provenance,
    Explain,
    Analyze,
    Compare,
    /// The record that `profile` saves
    Record,
    Toolchain,
    Validate,
    Wheel,
}

impl Subject {
    fn schema(self) -> Value {
        fn of<T: JsonSchema>() -> Value {
            SchemaSettings::default()
                .for_serialize()
                .into_generator()
                .into_root_schema_for::<T>()
                .to_value()
        }
        match self {
            Self::Recipe => crate::recipe::schema(),
            Self::Targets => of::<crate::report::document::Document>(),
            Self::Provenance => of::<crate::report::provenance::Provenance>(),
            Self::Explain => of::<super::explain::ExplainDocument>(),
            Self::Analyze => of::<super::analyze::AnalyzeDocument>(),
            Self::Compare => of::<super::compare::CompareDocument>(),
            Self::Record => of::<crate::analysis::record::Record>(),
            Self::Toolchain => of::<crate::jetpack::catalog::ToolchainDocument>(),
            Self::Validate => of::<super::validate::ValidateDocument>(),
            Self::Wheel => of::<super::wheel::WheelDocument>(),
        }
    }
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<Status> {
        terminal.document(&self.of.schema());
        Ok(Status::Fine)
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn the_checked_in_schemas_are_current() {
        for subject in Subject::value_variants() {
            let path = format!(
                "schemas/{}.json",
                subject.to_possible_value().unwrap().get_name()
            );
            crate::base::expected::assert_current(&path, &format!("{:#}\n", subject.schema()));
        }
    }
}
