//! The Stack Exchange, GitHub, arXiv and MDN packages on saved real pages. The expected values are model-labelled from
//! each page's HTML.

use serde_json::{Value, json};
use sitely_e2e::deployment::Deployment;
use sitely_e2e::{corpus, named};

use crate::real_pages::{assert_values, extract};

pub const TESTS: crate::Shared = named![
    good_food_recipes,
    stack_exchange_questions,
    github_repositories,
    arxiv_papers,
    mdn_documents
];

/// Checks every saved page of `site`. `samples` maps each page's name to pointers into `data`, after `root`.
fn assert_site(service: &Deployment, site: &str, root: &str, samples: &Value) {
    let prefix = format!("{site}/");
    let pages = corpus::pages("sites", &prefix);
    assert_eq!(pages.len(), samples.as_object().unwrap().len());
    for page in pages {
        let name = page.file.trim_start_matches(&prefix).trim_end_matches(".html.gz");
        let answer = extract(service, &page);
        assert_values(&page, answer.data().pointer(root).unwrap(), &samples[name]);
    }
}

fn stack_exchange_questions(service: &Deployment) {
    let samples = json!({
        "german-10376": {
            "/question/id": 10376, "/question/score": 22, "/question/views": 37792, "/question/tags": ["verb-choice"],
            "/question/editedAt": null, "/question/activeAt": "2022-05-05T15:42:41Z", "/answers/0/accepted": true,
            "/answers/0/answeredAt": "2014-02-06T23:35:45Z", "/answers/5/score": -1, "/answers/6": null,
        },
        "pt-stackoverflow-361861": {
            "/question/views": 1008, "/question/editedAt": "2019-02-12T11:28:09Z", "/question/answerCount": 2,
            "/question/author/url": "https://pt.stackoverflow.com/users/138991/fupi", "/answers/0/answeredAt": "2019-02-12T06:33:28Z",
        },
        "stackoverflow-15163640": {
            "/question/views": 21622, "/question/askedAt": "2013-03-01T17:38:22Z", "/question/editedAt": "2013-03-01T17:46:53Z",
            "/question/author/url": "https://stackoverflow.com/users/1206952/luisfarzati", "/answers/1/accepted": false,
        },
        "stackoverflow-1732348": {
            "/question/score": 1607, "/question/views": 3000367, "/question/communityWiki": true, "/question/author": null,
            "/question/closed": false, "/question/answerCount": 36, "/answers/0/id": 1732454, "/answers/0/score": 4413,
            "/answers/29/id": 2226652, "/answers/29/editedAt": null, "/answers/30": null,
        },
        "stackoverflow-2003505": {
            "/question/views": 8512784, "/question/tags/4": "git-remote", "/question/tags/5": null,
            "/answers/0/answeredAt": "2010-01-05T01:13:55Z", "/answers/2/author": {"name": "user456814"}, "/answers/29/id": 36775924,
        },
        "stackoverflow-33205228": {
            "/question/views": 756, "/question/answerCount": 1, "/answers/0/id": 33225119, "/answers/0/accepted": true,
        },
        "stackoverflow-3702675": {
            "/question/views": 765491, "/answers/0/score": 653, "/answers/0/accepted": true, "/answers/1/score": 752,
            "/answers/14/id": 64390243, "/answers/15": null,
        },
        "stackoverflow-48978459": {
            "/question/title": "Why “cat” is not equal to “dog” in Python", "/question/score": -6, "/question/closed": true,
            "/question/closedAt": "2018-02-25T21:20:00Z", "/answers/0/accepted": false,
            "/question/duplicateOf": ["https://stackoverflow.com/questions/4806911/string-comparison-technique-used-by-python"],
        },
    });
    assert_site(service, "stackexchange", "", &samples);
}

fn github_repositories(service: &Deployment) {
    let samples = json!({
        "golemfactory-yapapi": {
            "/stars": 31, "/forks": 13, "/watchers": 11, "/license": "LGPL-3.0", "/topics": ["golem"], "/defaultBranch": "master",
            "/homepage": "https://yapapi.readthedocs.io/en/stable/", "/languages/1": {"name": "Other", "percent": 0.6},
        },
        "mozilla-readability": {
            "/id": 30231828, "/stars": 9303, "/forks": 624, "/watchers": 100, "/license": "Other", "/topics": [], "/homepage": null,
            "/defaultBranch": "main", "/createdAt": "2015-02-03T08:01:54Z", "/openIssues": 270,
        },
        "old-discourse-discourse": {
            "/stars": 32032, "/forks": 7053, "/watchers": 919, "/openIssues": null, "/openPullRequests": 44, "/topics/5": "forum",
            "/defaultBranch": "master", "/languages/0": {"name": "Ruby", "percent": 60.5},
        },
        "tokio-rs-tokio": {
            "/owner": "tokio-rs", "/name": "tokio", "/stars": 31559, "/forks": 2987, "/watchers": 315, "/license": "MIT",
            "/topics": ["rust", "networking", "asynchronous"], "/archived": false, "/forkOf": null, "/openPullRequests": 70,
        },
    });
    assert_site(service, "github", "/repository", &samples);
}

fn arxiv_papers(service: &Deployment) {
    let samples = json!({
        "1706.03762": {
            "/title": "Attention Is All You Need", "/version": 7, "/authors/7": "Illia Polosukhin", "/authors/8": null,
            "/categories": ["cs.CL", "cs.LG"], "/submittedAt": "2017-06-12T17:57:34Z", "/revisedAt": "2023-08-02T00:41:18Z",
            "/doi": null, "/arxivDoi": "10.48550/arXiv.1706.03762", "/pdf": "https://arxiv.org/pdf/1706.03762",
        },
        "2501.16450": {
            "/id": "2501.16450", "/version": 1, "/latestVersion": 1, "/authors/22": "Yun Dai", "/authors/23": null, "/comments": null,
            "/subjects/0": "Information Retrieval (cs.IR)", "/submittedAt": "2025-01-27T19:14:52Z", "/revisedAt": null,
        },
    });
    assert_site(service, "arxiv", "/paper", &samples);
}

fn mdn_documents(service: &Deployment) {
    let samples = json!({
        "html-table": {
            "/title": "<table>: The Table element", "/language": "en-US", "/baseline": "widely", "/deprecated": false,
            "/lastModified": "2025-12-17T14:40:43Z", "/breadcrumbs/1/title": "HTML", "/breadcrumbs/5": null, "/locales/1": "de",
            "/sections/2/anchor": "deprecated_attributes", "/sections/2/level": 3, "/sections/22/title": "See also", "/sections/23": null,
        },
    });
    assert_site(service, "mdn", "/document", &samples);
}

fn good_food_recipes(service: &Deployment) {
    let names = [("Summer meatballs & spaghetti", 10), ("Monster cupcakes", 14)];
    for (page, (name, ingredients)) in corpus::pages("recipes", "bbcgoodfood").iter().zip(names) {
        let answer = extract(service, page);
        let recipe = &answer.data()["recipe"];
        assert_eq!(
            (
                recipe["name"].as_str().unwrap(),
                recipe["recipeIngredient"].as_array().unwrap().len()
            ),
            (name, ingredients)
        );
        assert!(
            !recipe["recipeInstructions"].to_string().contains('<')
                && recipe["totalTime"].as_str().unwrap().starts_with("PT")
        );
    }
}
