//! Values that a file may write in more than one way.

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};

/// A name. One made of digits needs no quotes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a name in \"quotes\"")]
enum NameForm {
    Text(String),
    Digits(u64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "NameForm")]
pub struct Name(pub String);

impl From<NameForm> for Name {
    fn from(form: NameForm) -> Self {
        Self(match form {
            NameForm::Text(text) => text,
            NameForm::Digits(number) => number.to_string(),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, or a formula in \"quotes\"")]
enum FormulaForm {
    Text(String),
    Number(f64),
}

/// A formula. One that is just a number needs no quotes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "FormulaForm")]
pub struct Formula(pub String);

impl From<FormulaForm> for Formula {
    fn from(form: FormulaForm) -> Self {
        Self(match form {
            FormulaForm::Text(text) => text,
            FormulaForm::Number(number) => number.to_string(),
        })
    }
}

/// A whole number, which may be written like 3e7.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Count(pub u64);

impl TryFrom<f64> for Count {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let whole = number.fract() == 0.0 && (0.0..=1e15).contains(&number);
        whole
            .then_some(Self(number as u64))
            .ok_or(format!("{number}, expected a whole number from 0 to 1e15"))
    }
}

/// A value, or `false` for none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum OrFalse<T> {
    Value(T),
    False(bool),
}

impl<T> OrFalse<T> {
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Value(value) => Some(value),
            Self::False(_) => None,
        }
    }

    pub fn value_mut(&mut self) -> Option<&mut T> {
        match self {
            Self::Value(value) => Some(value),
            Self::False(_) => None,
        }
    }
}

impl<T> From<Option<T>> for OrFalse<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::False(false), Self::Value)
    }
}

// By hand, as a derived one would answer a misspelt key inside the value with "matched no variant".
impl<'de, T: DeserializeOwned> Deserialize<'de> for OrFalse<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::Boolean(false) => Ok(Self::False(false)),
            value => T::deserialize(value)
                .map(Self::Value)
                .map_err(|error| D::Error::custom(error.message())),
        }
    }
}

/// Reads a value that is either a list or a table. Unlike a derived reader, it names a misspelt key
/// in the table.
pub(super) fn list_or_table<
    'de,
    D: Deserializer<'de>,
    List: DeserializeOwned,
    Keys: DeserializeOwned,
    T,
>(
    deserializer: D,
    from_list: fn(List) -> T,
    from_table: fn(Keys) -> T,
) -> Result<T, D::Error> {
    let value = match toml::Value::deserialize(deserializer)? {
        table @ toml::Value::Table(_) => table.try_into().map(from_table),
        list => list.try_into().map(from_list),
    };
    value.map_err(|error| D::Error::custom(error.message()))
}
