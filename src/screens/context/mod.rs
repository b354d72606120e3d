pub mod environment;
pub mod vaults;
