//! Between `file:` URIs and full paths, which use `/` everywhere.

use lsp_types::Uri;
use url::Url;

/// `None` for anything but a file.
pub fn path_of(uri: &Uri) -> Option<String> {
    let path = Url::parse(uri.as_ref()).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()?;
    Some(one_spelling(&mcpform_disk::portable_path(&path)))
}

pub fn of_path(path: &str) -> Option<Uri> {
    Some(Url::from_file_path(path).ok()?.as_str().into())
}

/// Editors differ on the case of a drive's letter, even between two messages, and on a folder's last slash.
fn one_spelling(path: &str) -> String {
    match path.as_bytes() {
        [drive, b':', ..] => format!("{}{}", drive.to_ascii_uppercase() as char, path[1..].trim_end_matches('/')),
        [_, _, ..] => path.trim_end_matches('/').to_owned(),
        _ => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_has_one_spelling() {
        assert_eq!(["c:/a b/", "C:/a b", "/a/", "/"].map(one_spelling), ["C:/a b", "C:/a b", "/a", "/"]);
    }

    #[test]
    fn a_uri_is_decoded_and_encoded_again() {
        let path = |uri: &str| path_of(&uri.into());
        let plain = path("file:///c:/a%20b/%E6%97%A5%23%25.yaml").unwrap();
        assert!(plain.ends_with(":/a b/日#%.yaml"), "{plain}");
        assert_eq!(path("file:///c%3A/a b/日%23%25.yaml").as_ref(), Some(&plain));
        assert_eq!(path_of(&of_path(&plain).unwrap()), Some(plain));
        assert_eq!([path("untitled:Untitled-1"), path("git:/a/agent.yaml"), path("")], [None, None, None]);
    }
}
