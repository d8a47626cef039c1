//! What the schema accepts decodes, with nothing dropped; and our checker's verdicts are boon's.

use gen_jsonschema_runtime::ErrorKind;
use zoo::instances::{Generator, dropped};
use zoo::{cases, judge};

const SEEDS: u64 = 150;

#[test]
fn what_the_schema_accepts_decodes_and_nothing_is_dropped() {
    for case in cases() {
        let (name, schema) = (case.name, case.schema.to_value());
        let (accepts, accepts_output) = (
            judge(&schema),
            case.output_schema.map(|schema| judge(&schema.to_value())),
        );
        let mut accepted = 0;
        for seed in 0..SEEDS {
            let mut generator = Generator::new(&schema, seed);
            generator.spells_floats = seed % 2 == 1;
            let instance = generator.instance();
            if !accepts(&instance) {
                continue;
            }
            accepted += 1;
            let text = instance.to_string();
            let written = (case.round_trip)(&text)
                .unwrap_or_else(|error| panic!("{name} refuses {text}: {error}"));
            assert_eq!(
                dropped(&instance, &written, case.respells),
                None,
                "{name} read {text} and wrote {written}"
            );
            assert!(
                accepts_output
                    .as_ref()
                    .is_none_or(|accepts| accepts(&written)),
                "{name} wrote {written}"
            );
            if !generator.spells_floats {
                assert_eq!((case.serde_agrees)(&text), Ok(()), "{name} on {text}");
            }
        }
        assert!(
            accepted > SEEDS * 3 / 4,
            "only {accepted} instances of {name} were valid"
        );
    }
}

#[test]
fn the_checker_and_boon_agree() {
    let (mut valid, mut invalid) = (0, 0);
    for case in cases() {
        for ours in [case.schema].into_iter().chain(case.output_schema) {
            let (name, schema) = (case.name, ours.to_value());
            let accepts = judge(&schema);
            for seed in 0..SEEDS {
                let mut generator = Generator::new(&schema, seed);
                generator.spells_floats = true;
                let mut instance = generator.instance();
                (0..seed % 3).for_each(|_| zoo::instances::mutate(&mut generator, &mut instance));
                let text = if seed % 2 == 0 {
                    instance.to_string()
                } else {
                    format!("{instance:#}")
                };
                let verdict = ours.validate_json(&text);
                assert_eq!(
                    verdict.is_ok(),
                    accepts(&instance),
                    "{name} on {text}: {verdict:?}"
                );
                for violation in verdict
                    .as_ref()
                    .err()
                    .into_iter()
                    .flat_map(|error| error.violations())
                {
                    assert!(
                        instance.pointer(violation.path()).is_some(),
                        "{name}: {violation} is not in {text}"
                    );
                }
                if std::ptr::eq(ours, case.schema) {
                    let decoded = (case.round_trip)(&text).map(drop);
                    let is_types_own = verdict.is_ok()
                        && decoded
                            .as_ref()
                            .is_err_and(|error| error.kind() == ErrorKind::Decode);
                    assert!(
                        decoded == verdict || is_types_own,
                        "{name} on {text}: {decoded:?}"
                    );
                }
                *if verdict.is_ok() {
                    &mut valid
                } else {
                    &mut invalid
                } += 1;
            }
        }
    }
    assert!(
        valid > 3000 && invalid > 3000,
        "{valid} valid, {invalid} invalid"
    );
}

#[test]
fn every_prefix_of_an_object_is_truncated() {
    for case in cases() {
        let text = Generator::new(&case.schema.to_value(), 5)
            .instance()
            .to_string();
        for end in (0..text.len()).filter(|_| text.starts_with('{')) {
            let error = case
                .schema
                .validate_json(&text.as_bytes()[..end])
                .unwrap_err();
            assert_eq!(
                error.kind(),
                ErrorKind::Truncated,
                "{} on {:?}",
                case.name,
                String::from_utf8_lossy(&text.as_bytes()[..end])
            );
        }
    }
}
