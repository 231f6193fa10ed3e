//! `sitely openapi` and `sitely types`: the packages, described for other programs.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use sitely_api::typescript::{comment, type_of, union};
use sitely_site::{Package, Page, Registry, Site};

use crate::base::{print, print_json, usage};
use crate::host::packages;

#[derive(clap::Args)]
pub(crate) struct TypesArgs {
    /// Also describe the site package in this folder, or those in its folders
    #[arg(long, value_name = "DIR")]
    site: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct OpenapiArgs {
    #[command(flatten)]
    packages: TypesArgs,
    /// Where the service is
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8787")]
    server: String,
}

fn installed(args: &TypesArgs, own: Vec<Package>) -> Result<Registry> {
    Registry::new(packages::all(&args.site, own)?).map_err(usage)
}

fn compiled(registry: &Registry) -> Result<Vec<&Site>> {
    Ok(registry
        .packages()
        .iter()
        .map(Package::site)
        .collect::<Result<_, _>>()
        .map_err(Clone::clone)?)
}

pub(crate) fn openapi(args: &OpenapiArgs, own: Vec<Package>) -> Result<()> {
    let packages = installed(&args.packages, own)?;
    print_json(&sitely_service::openapi(args.server.trim_end_matches('/'), &compiled(&packages)?))
}

pub(crate) fn types(args: &TypesArgs, own: Vec<Package>) -> Result<()> {
    let packages = installed(args, own)?;
    let mut text = "// Written by `sitely types`. Use it as `new Sitely<Sites>(…)`.\n".to_owned();
    let (mut by_id, mut by_domain) = (String::new(), String::new());
    for site in compiled(&packages)? {
        let (id, mut resources) = (json!(site.id), String::new());
        for (page, resource) in site.resources() {
            let siblings = page.resources.iter().map(|own| json!(own.name).to_string());
            write!(
                resources,
                "    {}: {{\n      params: {};\n",
                json!(resource.name),
                params_type(page)
            )?;
            write!(
                resources,
                "      include: {};\n      data: {};\n    }};\n",
                union(siblings),
                type_of(&resource.schema(), 3)
            )?;
        }
        write!(
            by_id,
            "{}  {id}: {{\n{resources}  }};\n",
            comment(&json!(format!("{} {}", site.name, site.version)), 1)
        )?;
        for hostname in site.hostnames().iter().filter(|hostname| **hostname != site.id) {
            match hostname.strip_prefix('*') {
                Some(suffix) => {
                    writeln!(by_domain, "  Record<`${{string}}{suffix}`, Packages[{id}]> &")?
                }
                None => writeln!(by_domain, "  Record<{}, Packages[{id}]> &", json!(hostname))?,
            }
        }
    }
    write!(
        text,
        "\nexport interface Packages {{\n{by_id}}}\n\n/** Each package under its hostnames, and under its id. */\nexport type Sites =\n{by_domain}  Packages;"
    )?;
    print(&text)
}

/// The params of one pattern or of another, never a mixture.
fn params_type(page: &Page) -> String {
    let sets = page.param_sets();
    let mut names: Vec<_> = sets.iter().flatten().collect();
    names.sort();
    names.dedup();
    union(sets.iter().map(|set| {
        let member = |name| {
            format!(
                "{}{}",
                json!(name),
                if set.contains(name) { ": string | number" } else { "?: never" }
            )
        };
        match &names.iter().copied().map(member).collect::<Vec<_>>()[..] {
            [] => "Record<string, never>".to_owned(),
            members => format!("{{ {} }}", members.join("; ")),
        }
    }))
}
