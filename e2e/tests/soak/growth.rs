//! Larger and larger jobs, up to and past each limit.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use sitely_e2e::deployment::{Answer, Deployment};
use sitely_e2e::origin::{Delivery, Reply};
use sitely_e2e::packages::{install, shop};
use xtask::Host;
use xtask::shell::{command, run};

use crate::{memory, product, resident};

const UNHURRIED: [(&str, &str); 2] = [("FETCH_DEFAULT_RPS", "1000"), ("FETCH_MAX_RPS", "1000")];

/// From its size to its time.
type Job<'j> = &'j dyn Fn(usize) -> Duration;

fn least_time(mut job: impl FnMut()) -> Duration {
    let time = |_| {
        // So that no request waits for its host, or for KV, which writes a key once a second.
        thread::sleep(Duration::from_millis(1100));
        let started = Instant::now();
        job();
        started.elapsed()
    };
    (0..3).map(time).min().unwrap()
}

pub fn ten_times_the_job(host: Host) {
    // glibc keeps each thread's peak, which would count one job once for each core.
    let one_heap = (host == Host::Native).then_some(("MALLOC_ARENA_MAX", "1"));
    let settings: Vec<_> = UNHURRIED.into_iter().chain(one_heap).collect();
    let service = Deployment::start(host, &settings);
    let extract = |more: String| {
        service.origin.serve("https://growth.lab.test/p/1", product("Pan", &more));
        least_time(|| _ = service.extract("growth.lab.test/p/1", "&fresh=true").data())
    };
    let content = |bytes: usize| {
        let entry = "<h2>Day</h2><p>The harbour was <b>dredged</b>, and the ferries can now dock at any state of the tide.";
        service
            .origin
            .serve("https://growth.test/log", Reply::html(entry.repeat(bytes / entry.len())));
        least_time(|| _ = service.get("/v1/content?url=growth.test/log&fresh").data())
    };
    let nested = |depth| ["<div>".repeat(depth), "</div>".repeat(depth)].concat().repeat(100);
    let records = |count| {
        for url in (0..count).map(|number| format!("https://many{count}.test/{number}")) {
            service.origin.serve(&url, Reply::html("<title>One of many</title>"));
            service.record(&url).ok();
        }
        least_time(|| assert_eq!(service.listed(&format!("many{count}.test"), 50).len(), count))
    };
    let keys = |count| {
        (0..count).for_each(|_| _ = service.sign_up());
        least_time(|| _ = service.get("/v1/auth/keys").ok())
    };
    let jobs: [(&str, usize, Job<'_>); 6] = [
        ("bytes", 700_000, &|bytes| extract("<p>Some <b>bold</b> words</p>".repeat(bytes / 29))),
        ("bytes of content", 700_000, &content),
        ("items", 1000, &|items| extract("<i class=tag>x</i>".repeat(items))),
        ("levels", 50, &|depth| extract(nested(depth))),
        ("records", 40, &records),
        ("keys", 50, &keys),
    ];
    for (unit, size, job) in jobs {
        let [(small, before), (large, after)] =
            [size, 10 * size].map(|size| (job(size), memory(&service)));
        println!(
            "{size} {unit}, then ten times that: {small:.0?} and {large:.0?}; {before} and {after} MB"
        );
        // Twice the job's growth allows for a busy machine, and is a fifth of the square's.
        assert!(large < 20 * small && after < before + 150, "{unit}");
        assert!(host != Host::Worker || after < 110, "an isolate has 128 MB, for JavaScript too");
    }
}

pub fn just_past_each_limit(host: Host) {
    let service = Deployment::start(host, &UNHURRIED);
    // The wasm runtimes reserve far more than they use, so they are only watched.
    if host == Host::Native {
        run(command("prlimit").args(["--data=500000000", "--pid", &service.processes()[0]]))
            .unwrap();
    }
    let at_first = resident(&service);
    let refuses = |names: &str, request: &dyn Fn() -> Answer| {
        let (started, answer) = (Instant::now(), request());
        let message = answer.json["error"]["message"]
            .as_str()
            .unwrap_or_else(|| panic!("{names}: {:.300}", answer.json.to_string()));
        println!("{:.1?}: {message:.150}", started.elapsed());
        let most = Duration::from_secs(if names == "TIMEOUT_MS" { 31 } else { 2 });
        assert!(message.contains(names) && started.elapsed() < most, "{names}");
        assert!(resident(&service) < at_first + 400);
    };
    let page = |name: &str, reply: Reply| {
        let url = format!("https://{name}.lab.test/p/1");
        service.origin.serve(&url, reply);
        service.extract(&url, "")
    };
    for hop in 1..=6 {
        service.origin.serve(
            &format!("https://hops.lab.test/p/{hop}"),
            Reply::redirect(&format!("/p/{}", hop + 1)),
        );
    }
    refuses("FETCH_MAX_REDIRECTS", &|| service.extract("hops.lab.test/p/1", ""));
    refuses("FETCH_MAX_BYTES", &|| page("bytes", Reply::html(" ".repeat((8 << 20) + 1))));
    refuses("TIMEOUT_MS", &|| {
        page("slow", product("Pan", "").delivered(Delivery::Paced(1, Duration::from_secs(1))))
    });
    refuses("512", &|| page("deep", product("Pan", &"<div>".repeat(510))));
    refuses("10000", &|| page("long", product("Pan", &"<i class=tag>x</i>".repeat(10_001))));
    refuses("EXTRACT_MAX_RESULT_BYTES", &|| page("result", product(&"x".repeat(1_500_001), "")));
    refuses("400000", &|| page("nodes", product(&"<br>".repeat(400_001), "")));
    let attributes: String = (0..500_000).map(|number| format!(" a{number}")).collect();
    refuses("1024", &|| page("attributes", product("Pan", &format!("<p{attributes}>"))));
    install(&service.member(), &shop("steps", "1.0.0", "fields.last = 'i:has(~ i ~ b)'"));
    service.origin.serve("https://steps.test/p/1", product("Pan", &"<i></i>".repeat(20_000)));
    refuses("50000000", &|| service.extract("steps.test/p/1", ""));
    refuses("WALK_MAX_PAGES", &|| {
        service.extract("walk.lab.test/list/1", "&paginate=true&maxPages=21")
    });
    let batch = json!({"requests": vec![json!({"url": "batch.lab.test/p/1"}); 21]}).to_string();
    refuses("BATCH_MAX_ENTRIES", &|| service.call("POST", "/v1/extract", &[], &batch));
    refuses("8192", &|| service.get(&format!("/v1/extract?url={}", "x".repeat(8192 - 15))));
    refuses("REQUEST_MAX_BODY_BYTES", &|| {
        service.call("POST", "/v1/extract", &[], &" ".repeat((256 << 10) + 1))
    });
    refuses("PACKAGE_MAX_BYTES", &|| {
        service.admin("PUT", "/v1/admin/packages/x", &" ".repeat((1 << 20) + 1))
    });

    // These two are cut, and what came before counts.
    let robots =
        format!("User-agent: *\nDisallow: /before\n{}\nDisallow: /", "#".repeat(500 << 10));
    service.origin.serve("https://cut.test/robots.txt", Reply::html(robots));
    service.origin.serve(
        "https://cut.test/",
        Reply::html(format!("<title>Cut</title>{}", " ".repeat((2 << 20) - 17))),
    );
    assert_eq!(service.record("cut.test").ok()["sitely"]["truncated"], true);
    service.record("cut.test/before");
    assert!(service.origin.visits("https://cut.test/before").is_empty());
}

pub fn fifty_large_pages_at_once(host: Host) {
    let service = Deployment::start(host, &[]);
    let filler = format!("<p>{}<a href=/elsewhere>a link</a></p>", "Some words. ".repeat(20));
    let page = product("Large", &filler.repeat(2_000_000 / filler.len()))
        .delivered(Delivery::Paced(64 << 10, Duration::from_millis(10)));
    thread::scope(|scope| {
        for url in (0..50).map(|number| format!("https://large{number}.lab.test/p/1")) {
            service.origin.serve(&url, page.clone());
            let service = &service;
            scope.spawn(move || {
                assert_eq!(service.extract(&url, "").data()["product"]["name"], "Large")
            });
        }
    });
    println!("{} MB", memory(&service));
    assert!(host != Host::Worker || memory(&service) < 96);
}
