// The collector serves Preact under this name, from its jar.
export * from "preact";
