pub mod access;
pub mod check;
pub mod diff;
pub mod export;
pub mod import;
pub mod init;
pub mod show;
pub mod tools;
