#[derive(clap::Args)]
pub(super) struct Arguments {}

pub(super) fn run(_: &Arguments) -> Result<super::Exit, super::Error> {
    Err(super::Error::Usage("not built yet".to_owned()))
}
