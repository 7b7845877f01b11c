//! Protocol types as JSON columns.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, OptionalExtension, Params, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        serde_json::to_string(&self.0)
            .map(Into::into)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

fn first_column<T: DeserializeOwned>(row: &Row) -> rusqlite::Result<T> {
    row.get(0).map(|Json(body)| body)
}

pub fn one<T: DeserializeOwned>(db: &Connection, sql: &str, params: impl Params) -> rusqlite::Result<Option<T>> {
    db.prepare_cached(sql)?.query_row(params, first_column).optional()
}

pub fn all<T: DeserializeOwned>(db: &Connection, sql: &str, params: impl Params) -> rusqlite::Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map(params, first_column)?.collect()
}
