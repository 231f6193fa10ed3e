//! Hits, misses, failing origins and tenants, all at once.

use std::collections::BTreeMap;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::json;
use sitely_e2e::deployment::{Deployment, Member};
use sitely_e2e::origin::{Delivery, Reply};
use sitely_e2e::packages::{install, shop};
use sitely_e2e::timing::most_within;
use xtask::Host;

use crate::{memory, product, resident};

const MINUTE: Duration = Duration::from_secs(60);
const CALLERS: u64 = 6;
const THINKING_TIME: Duration = Duration::from_millis(50);
/// Each host and its rate. Every tenant has a package of its own for the last.
const HOSTS: [(&str, u32); 4] =
    [("one.lab.test", 20), ("two.lab.test", 20), ("failing.lab.test", 20), ("own.test", 2)];

pub fn five_minutes(host: Host) {
    let service = Deployment::start(host, &[]);
    let tenants = ["a", "b", "c"].map(|name| {
        let tenant = service.tenant(&json!({"id": format!("tenant-{name}")}));
        install(&tenant, &shop("own", "1.0.0", &format!("fields.owner = '.{name}'")));
        (name, tenant)
    });
    let (started, mut outcomes) = (Instant::now(), BTreeMap::<_, usize>::new());
    let sizes = thread::scope(|scope| {
        let (tenants, until) = (&tenants, started + 5 * MINUTE);
        let callers: Vec<_> = (0..CALLERS)
            .map(|seed| {
                scope.spawn(move || {
                    let mut random = Rng::with_seed(seed);
                    std::iter::from_fn(|| {
                        (Instant::now() < until).then(|| ask(tenants, &mut random))
                    })
                    .collect::<Vec<_>>()
                })
            })
            .collect();
        let sizes = [(); 5].map(|()| {
            sleep(MINUTE);
            [memory(&service), resident(&service)]
        });
        callers
            .into_iter()
            .flat_map(|caller| caller.join().unwrap())
            .for_each(|outcome| *outcomes.entry(outcome).or_default() += 1);
        sizes
    });
    println!("{outcomes:?}; MB after each minute, own and resident: {sizes:?}");
    assert!(outcomes["hit"] > 100 && outcomes["miss"] > 100 && outcomes["failure"] > 10);
    assert!((0..2).all(|kind| sizes[4][kind] < sizes[1][kind] * 3 / 2 + 20), "memory is not level");
    for (name, rate) in HOSTS {
        let visits = service.origin.visits(&format!("https://{name}/p/"));
        // Over ten seconds, where the jitter of delivery counts for little.
        let busiest = most_within(&visits, Duration::from_secs(10));
        println!("{name}: at most {busiest} requests in ten seconds, at a rate of {rate}");
        assert!(busiest <= 10 * rate as usize + 2);
    }
}

fn ask(tenants: &[(&str, Member<'_>)], random: &mut Rng) -> &'static str {
    sleep(THINKING_TIME);
    let ((name, tenant), (host, _)) =
        (&tenants[random.usize(..tenants.len())], HOSTS[random.usize(..HOSTS.len())]);
    let id = if random.u8(..10) < 7 { random.u32(..10) } else { random.u32(..) };
    let url = format!("https://{host}/p/{id}");
    let page = product(&url, "<i class=a>a</i><i class=b>b</i><i class=c>c</i>");
    let faults = [
        Reply::status(503),
        Reply::status(404),
        page.clone().delivered(Delivery::Hangup),
        page.clone().delivered(Delivery::CutAfter(30)),
    ];
    let fails = host.starts_with("failing");
    tenant.service.origin.serve(&url, if fails { random.choice(faults).unwrap() } else { page });

    let answer = tenant.extract(&url, "");
    assert!(answer.status < 500, "{answer:?}");
    if fails || answer.json["status"] == "rate_limited" {
        assert!(answer.json["data"].is_null(), "{answer:?}");
        return if fails { "failure" } else { "rate limited" };
    }
    let data = answer.data();
    match host {
        "own.test" => assert_eq!(data["item"], json!({"name": url, "owner": name})),
        _ => assert_eq!(data["product"]["name"], url),
    }
    if answer.cached() { "hit" } else { "miss" }
}
