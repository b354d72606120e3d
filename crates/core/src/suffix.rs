//! Public suffixes: the endings beneath which names belong to different owners.
//!
//! The whole Public Suffix List is too large for the page. `docs/matching.md` says what this part of it covers.

/// A second-level label, and the countries whose registries give out names beneath it.
const COUNTRY_SUFFIXES: &[(&str, &str)] = &[
    (
        "co",
        "ae ag am ao at bb bi bj bw ci cl cm cr gg gl gy hu id il im in ir it je jp ke kr lc ls ma me mg mu mw mz na \
         ni nz om pn pw rs rw st sz th tj tm tt tz ug uk us uz ve vi za zm zw",
    ),
    (
        "com",
        "ac af ag ai al am ar au aw az ba bb bh bi bj bm bn bo br bs bt by bz ci cm cn co cu cv cw cy dm do dz ec ee \
         eg es et fj fm fr ge gh gi gl gn gp gr gt gu gy hk hn hr ht im in io iq is jo kg ki km kp kw ky kz la lb lc \
         lk lr lv ly mg mk ml mo ms mt mu mv mw mx my na nf ng ni nr om pa pe pf ph pk pl pr ps pt py qa re ro sa sb \
         sc sd sg sh sl sn so ss st sv sy tj tm tn to tr tt tw ua ug uy uz vc ve vi vn vu ws ye zm",
    ),
    ("org", "ar au br cn hk il in mx nz sg tr tw uk za"),
    ("net", "ar au br cn hk il in mx nz sg tr tw uk za"),
    ("ac", "cn il in jp kr nz uk za"),
    ("edu", "ar au br cn hk in mx sg tr tw za"),
    ("gov", "ar au br cn hk il in sg tr tw uk za"),
    ("gob", "ar mx"),
    ("govt", "nz"),
    ("go", "jp kr"),
    ("ne", "jp kr"),
    ("or", "jp kr"),
];

/// Hosting and tunnel services that give each customer the label just before the suffix.
const HOSTING_SUFFIXES: &[&str] = &[
    "appspot.com", "azure-api.net", "cloudfront.net", "deno.dev", "deno.net", "fastmcp.app", "fly.dev", "github.io",
    "gitlab.io", "herokuapp.com", "hf.space", "modal.run", "netlify.app", "ngrok-free.app", "ngrok-free.dev",
    "ngrok.app", "ngrok.dev", "ngrok.io", "ondigitalocean.app", "onrender.com", "pages.dev", "replit.app",
    "supabase.co", "trycloudflare.com", "ts.net", "up.railway.app", "vercel.app", "web.app", "workers.dev",
];

/// Clouds that put a region or a product between the customer's label and the suffix.
const CLOUD_SUFFIXES: &[&str] = &[
    "amazonaws.com", "awsapprunner.com", "azurecontainerapps.io", "azurewebsites.net", "cloudfunctions.net", "on.aws",
    "run.app",
];

/// Whether a lowercase name is a top-level domain, or a country's suffix such as `co.uk`.
pub(crate) fn is_registry_suffix(name: &str) -> bool {
    name.split_once('.').is_none_or(|(label, country)| {
        COUNTRY_SUFFIXES
            .iter()
            .any(|(listed, countries)| *listed == label && countries.split(' ').any(|listed| listed == country))
    })
}

/// The end of a lowercase host name that one owner holds: `bank.co.uk` of `api.bank.co.uk`.
pub(crate) fn registrable_domain(host: &str) -> &str {
    let mut domain = host;
    for (dot, _) in host.match_indices('.') {
        let suffix = &host[dot + 1..];
        if CLOUD_SUFFIXES.contains(&suffix) {
            return host;
        }
        if HOSTING_SUFFIXES.contains(&suffix) || is_registry_suffix(suffix) {
            break;
        }
        domain = suffix;
    }
    domain
}
