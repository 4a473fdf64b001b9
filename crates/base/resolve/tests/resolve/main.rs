#![cfg(test)]

mod fixture;
mod languages;
mod limits;
mod updates;
