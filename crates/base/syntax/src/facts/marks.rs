//! What modifiers, decorators and conventions say of a definition.

use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// A query sets one with a capture of the same name in lower case.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Marks: u32 {
        const STATIC = 1;
        /// A method whose receiver is the class.
        const CLASSWIDE = 1 << 1;
        /// A method that is read like a field.
        const GETTER = 1 << 2;
        const SETTER = 1 << 3;
        /// A signature of the function of the same name that follows it.
        const OVERLOAD = 1 << 4;
        /// A function without a body. No query needs to set it.
        const ABSTRACT = 1 << 5;
        /// A function that does not take `this` from the code around it.
        const UNBOUND = 1 << 6;
        const TEST = 1 << 7;
        /// A framework may call it, through a decorator, an annotation or an attribute.
        const DECORATED = 1 << 8;
        /// The language may call it without naming it.
        const IMPLICIT = 1 << 9;
        /// A parameter that stands for `this`, if its function is a method.
        const RECEIVER = 1 << 10;
        /// A parameter that a call may leave out.
        const OPTIONAL = 1 << 11;
        /// A parameter that takes all further arguments, and its function.
        const VARIADIC = 1 << 12;
        /// A parameter that is also a field of its class.
        const PROPERTY = 1 << 13;
        /// It belongs to the function or the file, and not to the block.
        const HOISTED = 1 << 14;
        /// A node that only adds to the definition inside it, which takes its marks and its extent.
        const WRAPPER = 1 << 15;
        /// Code that may not run, in a language where it is no scope.
        const BRANCH = 1 << 16;
        /// A label whose visibility holds for the rest of the scope.
        const ONWARD = 1 << 17;
        /// Private under its own name, and exported by another statement. No query needs to set it.
        const EXPORTED = 1 << 18;
        /// A type whose members may be spread over several definitions.
        const PARTIAL = 1 << 19;
        /// Its name is a title, as a test block's is, and no code can refer to it.
        const TITLED = 1 << 20;
        /// A test framework passes its result to the parameters of its name.
        const FIXTURE = 1 << 21;
        /// A signature that only gives a type, and is no declaration.
        const NAMELESS = 1 << 22;
    }
}
