mod fixture;
mod languages;
mod updates;
