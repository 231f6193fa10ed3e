//! Each optional field's observed presence, beside the declared one.

use serde_json::json;
use sitely_api::{Presence, Survey};
use sitely_kv_adapters::{Row, StoreError};
use sitely_site::Site;

use crate::base::sql;
use crate::context::Context;

/// One for each site, in their order.
pub(crate) async fn survey(cx: &Context<'_>, sites: &[&Site]) -> Result<Vec<Survey>, StoreError> {
    let read = sql!(
        "WITH samples AS (SELECT wanted.key AS site, failure, observed FROM json_each(?1) AS wanted
             JOIN drift_samples ON tenant_id = wanted.value ->> 0 AND digest = wanted.value ->> 1)
         SELECT site, '', count(*), count(failure), 0 FROM samples GROUP BY site
         UNION ALL
         SELECT site, field.key, count(*), sum(field.value = 1), sum(field.value = -1) FROM samples, json_each(observed) AS field GROUP BY site, field.key",
    );
    let keys: Vec<_> =
        sites.iter().map(|site| json!([cx.owner_of(site).id, hex::encode(site.digest)])).collect();
    let rows = cx.query(read.bind(json!(keys).to_string())).await?;
    let entry = |row: &Row| {
        Ok((
            (row.integer(0)? as usize, row.text(1)?.to_owned()),
            [row.integer(2)?, row.integer(3)?, row.integer(4)?],
        ))
    };
    let counts =
        rows.iter().map(entry).collect::<Result<std::collections::HashMap<_, _>, StoreError>>()?;
    let survey = |(index, site): (usize, &&Site)| {
        let counts_of =
            |field: &str| counts.get(&(index, field.to_owned())).copied().unwrap_or_default();
        let presence = |(field, declared): (String, f64)| {
            let [samples, present, malformed] = counts_of(&field);
            Presence {
                field,
                declared,
                observed: (samples > 0).then(|| present as f64 / samples as f64),
                samples,
                malformed,
            }
        };
        let [samples, failures, _] = counts_of("");
        Survey {
            samples,
            failures,
            fields: site
                .resources()
                .flat_map(|(_, resource)| resource.optional_fields())
                .map(presence)
                .collect(),
        }
    };
    Ok(sites.iter().enumerate().map(survey).collect())
}
