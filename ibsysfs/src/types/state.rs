code! {
    /// What kind of device a node is.
    NodeType, "a node type such as CA or Switch" {
        /// A channel adapter: a host's port to the fabric.
        CA = 1, "CA";
        /// A switch.
        SWITCH = 2, "Switch";
        /// A router between subnets.
        ROUTER = 3, "Router";
        /// An iWARP adapter. Only the local host has these.
        RNIC = 4, "RNIC";
    }
}

code! {
    /// The logical state of a port.
    PortState, "a port state such as Active" {
        /// In a Set, leaves the state as it is.
        NO_CHANGE = 0, "NoChange";
        /// There is no link.
        DOWN = 1, "Down";
        /// The link is up and waits for the subnet manager.
        INIT = 2, "Initialize";
        /// The subnet manager has configured the port but not started it.
        ARMED = 3, "Armed";
        /// The port carries traffic.
        ACTIVE = 4, "Active";
        /// Active, while the link recovers. Only sysfs reports this.
        ACTIVE_DEFER = 5, "ActiveDefer";
    }
}

code! {
    /// The state of a port's physical link.
    PhysState, "a physical state such as LinkUp" {
        /// In a Set, leaves the state as it is.
        NO_CHANGE = 0, "NoChange";
        /// Waiting for the far end to wake it.
        SLEEP = 1, "Sleep";
        /// Looking for a far end.
        POLLING = 2, "Polling";
        /// Turned off.
        DISABLED = 3, "Disabled";
        /// Negotiating width and speed.
        TRAINING = 4, "PortConfigurationTraining";
        /// Up.
        LINK_UP = 5, "LinkUp";
        /// Retraining after errors.
        ERROR_RECOVERY = 6, "LinkErrorRecovery";
        /// Sending test patterns.
        PHY_TEST = 7, "PhyTest";
    }
}
