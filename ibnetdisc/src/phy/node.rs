//! A switch or an adapter as a whole: its firmware and label, and the sensors of its box.

use ibmad::types::Guid;

record! {
    /// A switch or an adapter.
    ///
    /// ```
    /// use ibnetdisc::phy::{PhySweep, Topic};
    /// use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
    ///
    /// let sim = Simulator::demo();
    /// sim.perform("fan spine-1 3 0")?;
    /// let mut client = Client::new(sim.attach_origin()?);
    /// let fabric = client.run(Discovery::new())?;
    /// let phy = client.run(PhySweep::of_nodes(fabric.switches()).topics([Topic::Sensors]))?;
    /// let fans = phy.nodes().flat_map(|switch| &switch.fans);
    /// let bad = fans.filter(|fan| fan.is_sound() == Some(false)).map(|fan| fan.number);
    /// assert_eq!(Vec::from_iter(bad), [3]);
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub struct NodePhy {
        /// The node GUID.
        pub guid: Guid,
        /// The version that runs, as `31.2014.2084`.
        pub firmware: Option<String>,
        /// The board's parameter set, which decides the firmware image that it takes.
        pub psid: Option<String>,
        /// The time since the firmware started.
        pub uptime_seconds: Option<u64>,
        /// The chip's temperature.
        pub celsius: Option<f64>,
        /// A switch's part number.
        pub part: Option<String>,
        /// Its serial number.
        pub serial: Option<String>,
        /// The revision of the part.
        pub revision: Option<String>,
        /// The product's name.
        pub product: Option<String>,
        /// The fans that a switch measures. A tray with two rotors counts as two.
        #[cfg_attr(feature = "serde", serde(default))]
        pub fans: Vec<Fan>,
        /// The power supplies of which a switch tells anything.
        #[cfg_attr(feature = "serde", serde(default))]
        pub supplies: Vec<Supply>,
        /// The chip's sensor with its limit and, on a switch, those of the air in its box.
        #[cfg_attr(feature = "serde", serde(default))]
        pub temperatures: Vec<Temperature>,
    }

    /// One fan of a switch.
    #[derive(Copy)]
    pub struct Fan {
        /// The number of its tachometer, from 1. The numbers may have gaps.
        pub number: u8,
        /// Revolutions per minute.
        pub rpm: Option<u16>,
        /// The least that is sound.
        pub min_rpm: Option<u16>,
        /// The most that is sound.
        pub max_rpm: Option<u16>,
        /// Whether the firmware has marked it as too slow or too fast.
        pub is_flagged: Option<bool>,
    }

    /// One power supply of a switch.
    ///
    /// Its codes are known only [by experiment](ibmad::wire::register::SupplyStatus), and any other
    /// code is `None`.
    #[derive(Copy)]
    pub struct Supply {
        /// 0 or 1.
        pub number: u8,
        /// Whether it is in its bay. No code is known for an empty bay, so this is never false.
        pub is_present: Option<bool>,
        /// Whether it gives power.
        pub has_power: Option<bool>,
        /// Whether its own fan runs. No code is known for one that has failed.
        pub is_fan_good: Option<bool>,
        /// What it delivers.
        pub watts: Option<u32>,
    }

    /// One temperature sensor.
    pub struct Temperature {
        /// 0 is the chip. The others measure the air.
        pub sensor: u8,
        /// What the firmware calls it.
        pub name: Option<String>,
        /// What it measures.
        pub celsius: f64,
        /// Above this the device warns.
        pub max_celsius: Option<f64>,
        /// Whether the firmware has marked it as too hot.
        pub is_flagged: Option<bool>,
    }
}

impl NodePhy {
    pub(crate) fn new(guid: Guid) -> Self {
        Self {
            guid,
            firmware: None,
            psid: None,
            uptime_seconds: None,
            celsius: None,
            part: None,
            serial: None,
            revision: None,
            product: None,
            fans: Vec::new(),
            supplies: Vec::new(),
            temperatures: Vec::new(),
        }
    }
}

impl Fan {
    /// Whether it turns within its limits, if that can be told.
    ///
    /// The firmware's mark counts only where the speed or its limit is unknown: it is that of an
    /// event, and nothing says when it is taken away again.
    pub fn is_sound(&self) -> Option<bool> {
        match (self.rpm, self.min_rpm, self.max_rpm) {
            (Some(0), ..) => Some(false),
            (Some(rpm), _, Some(most)) if rpm > most => Some(false),
            (Some(rpm), Some(least), _) => Some(rpm >= least),
            _ => self.is_flagged.map(|is_flagged| !is_flagged),
        }
    }
}

impl Temperature {
    /// Whether it is within its limit. Without a limit, the firmware's mark tells.
    pub fn is_sound(&self) -> Option<bool> {
        match self.max_celsius {
            Some(most) => Some(self.celsius <= most),
            None => self.is_flagged.map(|is_flagged| !is_flagged),
        }
    }
}
