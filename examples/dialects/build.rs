fn main() {
    gen_jsonschema_build::generate();
}
