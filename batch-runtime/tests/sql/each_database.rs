/// Makes a test of each function for each database. The function takes what `open` makes of the
/// server's URL, or of `None` for SQLite.
macro_rules! on_each_database {
    ($open:path => $($test:ident),+ $(,)?) => {
        mod sqlite {
            $(#[test]
            fn $test() {
                super::$test(&$open(None));
            })+
        }
        on_each_server!($open => $($test),+);
    };
}

macro_rules! on_each_server {
    ($open:path => $($test:ident),+ $(,)?) => {
        on_server!(postgres, $open => $($test),+);
        on_server!(mysql, $open => $($test),+);
    };
}

macro_rules! on_server {
    (postgres, $($rest:tt)+) => {
        #[cfg(feature = "postgres")]
        on_server!(postgres at "BATCH_TEST_POSTGRES_URL", $($rest)+);
    };
    (mysql, $($rest:tt)+) => {
        #[cfg(feature = "mysql")]
        on_server!(mysql at "BATCH_TEST_MYSQL_URL", $($rest)+);
    };
    ($server:ident at $variable:literal, $open:path => $($test:ident),+ $(,)?) => {
        mod $server {
            $(#[test]
            #[ignore = "needs a database server: see scripts/databases"]
            fn $test() {
                let url = std::env::var($variable).expect(concat!($variable, " must be set"));
                super::$test(&$open(Some(&url)));
            })+
        }
    };
}
