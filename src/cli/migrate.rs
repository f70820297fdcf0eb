#[derive(clap::Subcommand)]
pub(super) enum Command {
    Ingress,
}

pub(super) fn run(_: &Command) -> Result<super::Exit, super::Error> {
    Err(super::Error::Usage("not built yet".to_owned()))
}
