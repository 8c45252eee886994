//! Decodes what reseat stores in the cluster into typed state. Old formats are upgraded here and
//! nowhere else.

pub mod roll;
