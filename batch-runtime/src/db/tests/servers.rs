//! What only a server can do, or suffer.

use super::*;

on_each_server!(crate::db::tests::fixture =>
    a_deadlocks_victim_commits_nothing,
    evicts_only_the_marked_session,
    a_failed_statement_never_commits_half,
    verifies_the_servers_certificate,
    a_wrong_password_fails_at_once_and_is_not_shown,
    a_server_that_never_answered_is_not_waited_for,
);

fn a_deadlocks_victim_commits_nothing(fixture: &Fixture) {
    let both_hold_a_row = Barrier::new(2);
    let cross = |first, second| {
        let mut connection = fixture.connect();
        connection.begin().unwrap();
        fixture.touch(&mut connection, first).unwrap();
        both_hold_a_row.wait();
        if fixture.touch(&mut connection, second).is_err() {
            assert!(fixture.touch(&mut connection, first).is_err());
        }
        connection.commit().err().map(|error| error.kind())
    };
    let failures = std::thread::scope(|scope| {
        let other = scope.spawn(|| cross(2, 1));
        [cross(1, 2), other.join().unwrap()]
    });
    assert_eq!(
        failures.into_iter().flatten().collect::<Vec<_>>(),
        [ErrorKind::Transient]
    );
    assert_eq!(fixture.total(), "2");
}

fn evicts_only_the_marked_session(fixture: &Fixture) {
    let tag = fastrand::u64(..) | 1 << 63;
    let [mut stale, mut finished, mut other, mut heir] = [(); 4].map(|()| fixture.connect());
    finished.begin_as(tag).unwrap();
    stale.begin_as(tag).unwrap();
    finished.commit().unwrap();
    fixture.touch(&mut stale, 1).unwrap();
    other.begin_as(tag ^ 1).unwrap();
    heir.begin_as(tag).unwrap();
    heir.evict(tag).unwrap();
    fixture.touch(&mut heir, 1).unwrap();
    heir.commit().unwrap();
    assert_eq!(stale.commit().unwrap_err().kind(), ErrorKind::Transient);
    other.commit().unwrap();
    finished.script("select 1").unwrap();
    assert_eq!(fixture.total(), "1");
}

fn a_failed_statement_never_commits_half(fixture: &Fixture) {
    let mut connection = fixture.connect();
    connection.begin().unwrap();
    fixture.touch(&mut connection, 1).unwrap();
    connection
        .script("select 1 from no_such_table")
        .unwrap_err();
    let is_committed = connection.commit().is_ok();
    assert_eq!(fixture.total(), if is_committed { "1" } else { "0" });
}

fn verifies_the_servers_certificate(fixture: &Fixture) {
    let authority = std::env::var("BATCH_TEST_CA").expect("BATCH_TEST_CA must be set");
    let (mode, option, cipher) = match fixture.database.dialect() {
        Dialect::Postgres => (
            "sslmode=verify-full",
            "sslrootcert",
            "select cipher from pg_stat_ssl where pid = pg_backend_pid()",
        ),
        _ => (
            "ssl-mode=verify_identity",
            "ssl-ca",
            "show session status like 'Ssl_cipher'",
        ),
    };
    let connect = |options: &str| {
        Database::open("", &format!("{}?{options}", fixture.url))
            .unwrap()
            .connect()
    };
    let mut trusted = connect(&format!("{mode}&{option}={authority}")).unwrap();
    assert!(
        trusted
            .rows(cipher, &[])
            .unwrap()
            .concat()
            .pop()
            .flatten()
            .unwrap()
            .contains("SHA")
    );
    let untrusted = connect(mode).err().unwrap();
    assert_eq!(untrusted.kind(), ErrorKind::Fatal);
    assert!(untrusted.reason().contains("certificate"), "{untrusted}");
}

fn a_wrong_password_fails_at_once_and_is_not_shown(fixture: &Fixture) {
    let mut url = url::Url::parse(&fixture.url).unwrap();
    url.set_password(Some("hunter2")).unwrap();
    let database = Database::open("", url.as_str()).unwrap();
    let error = database.connect().err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Fatal);
    assert!(!format!("{error} {database:?}").contains("hunter2"));
}

fn a_server_that_never_answered_is_not_waited_for(fixture: &Fixture) {
    let hangs_up = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let shown = fixture.database.to_string();
    let (scheme, _) = shown.split_once(':').unwrap();
    let url = format!("{scheme}://user@{}/db", hangs_up.local_addr().unwrap());
    std::thread::spawn(move || drop(hangs_up.accept()));
    let error = Database::open("", &url).unwrap().connect().err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Fatal);
    assert!(
        error
            .reason()
            .starts_with(&format!("can't connect to {url}")),
        "{error}"
    );
}
