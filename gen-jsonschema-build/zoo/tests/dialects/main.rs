//! Every zoo type, in every dialect.

mod encode;
mod rules;
mod streams;

use gen_jsonschema_runtime::{Dialect, DialectSchema, ErrorKind, Schema};
use zoo::instances::Generator;
use zoo::{Case, cases, judge};

fn adapted() -> Vec<(Case, DialectSchema)> {
    let adapt = |dialect| {
        cases().into_iter().filter_map(move |case| {
            case.schema
                .for_dialect(dialect)
                .ok()
                .map(|sent| (case, sent))
        })
    };
    Dialect::ALL.iter().copied().flat_map(adapt).collect()
}

#[test]
fn every_type_fits_every_dialect() {
    assert_eq!(adapted().len(), cases().len() * Dialect::ALL.len());
}

#[test]
fn no_rule_is_broken() {
    for (case, sent) in adapted() {
        assert_eq!(
            rules::broken(sent.dialect(), &sent.to_value()),
            [""; 0],
            "{} as {sent:?}",
            case.name
        );
    }
}

#[test]
fn the_rule_check_can_fail() {
    for &dialect in Dialect::ALL {
        assert!(
            cases()
                .iter()
                .filter(|case| !rules::broken(dialect, &case.schema.to_value()).is_empty())
                .count()
                > 10
        );
    }
}

#[test]
fn adapting_twice_changes_nothing() {
    for (case, sent) in adapted() {
        let again = Schema::parse(sent.as_str())
            .unwrap()
            .for_dialect(sent.dialect())
            .unwrap();
        assert_eq!(
            again.as_str(),
            sent.as_str(),
            "{} in {}",
            case.name,
            sent.dialect()
        );
    }
}

#[test]
fn each_value_can_be_sent_and_comes_back_the_same() {
    for (case, sent) in adapted() {
        let (schema, wire) = (case.schema.to_value(), encode::as_json_schema(&sent));
        let accepts = judge(&wire);
        for seed in 0..40 {
            let instance = Generator::new(&schema, seed).instance();
            if case.schema.validate_value(&instance).is_err() {
                continue;
            }
            let context = format!("{} in {}: {instance}", case.name, sent.dialect());
            let reply = encode::encode(&instance, &schema, &wire)
                .unwrap_or_else(|| panic!("{context} has no form in {sent}"));
            assert!(accepts(&reply), "{context} as {reply}");
            assert_eq!(
                (case.reply_equals)(sent.dialect(), &reply.to_string(), &instance.to_string()),
                Ok(()),
                "{context} as {reply}"
            );
            let fenced = format!("```json\n{reply:#}\n```");
            assert_eq!(
                (case.reply_equals)(sent.dialect(), &fenced, &instance.to_string()),
                Ok(()),
                "{context} as {fenced}"
            );
        }
    }
}

/// A reply among prose is restored and judged before it is decoded.
#[test]
fn the_fast_path_reads_what_mending_would() {
    for (case, sent) in adapted() {
        let wire = encode::as_json_schema(&sent);
        for seed in 0..24 {
            let mut generator = Generator::new(&wire, seed);
            let mut reply = generator.instance();
            (0..seed % 2).for_each(|_| zoo::instances::mutate(&mut generator, &mut reply));
            let agreement = (case.replies_agree)(
                sent.dialect(),
                &reply.to_string(),
                &format!("Here:\n```json\n{reply}\n```"),
            );
            assert_eq!(
                agreement,
                Ok(()),
                "{} in {}: {reply}",
                case.name,
                sent.dialect()
            );
        }
    }
}

#[test]
fn what_a_provider_may_send_fails_only_on_described_constraints() {
    use ErrorKind::{Decode, DuplicateItem, DuplicateKey, Format, Length, Pattern, Range};
    let (mut read, mut refused) = (0, 0);
    for (case, sent) in adapted() {
        let wire = encode::as_json_schema(&sent);
        for seed in 0..25 {
            let reply = Generator::new(&wire, seed).instance();
            let Err(error) = (case.from_reply)(sent.dialect(), &reply.to_string()) else {
                read += 1;
                continue;
            };
            refused += 1;
            for violation in error.violations() {
                let is_constraint = matches!(
                    violation.kind(),
                    Range | Length | Pattern | Format | DuplicateItem | DuplicateKey | Decode
                );
                // Gemini is told only in words that a value is always null, and which keys a map may have.
                let is_about_a_key = violation
                    .path()
                    .ends_with(&format!("/{}", violation.found().trim_matches('"')));
                let is_unrolled = sent.as_str().contains("like those around it");
                let is_described = violation.expected().contains("JSON")
                    || is_unrolled
                        && reply
                            .pointer(violation.path())
                            .is_some_and(|text| text.is_string())
                    || violation.expected() == "null" && sent.as_str().contains("Always null")
                    || is_about_a_key && sent.as_str().contains("propertyNames");
                assert!(
                    is_constraint || is_described,
                    "{} in {}: {violation} in {reply}",
                    case.name,
                    sent.dialect()
                );
                assert!(
                    reply.pointer(violation.path()).is_some(),
                    "{} in {}: {violation} is not in {reply}",
                    case.name,
                    sent.dialect()
                );
            }
        }
    }
    assert!(read > 2 * refused, "{read} read, {refused} refused");
}
