//! The example clusters of the start screen. They are embedded, so opening one makes no request.

use headroom_core::config::xml::SourceFile;

pub struct ExampleCluster {
    pub title: &'static str,
    pub summary: &'static str,
    /// The relative capacities of the children of root, for the thumbnail.
    pub top_queue_sizes: &'static [u8],
    /// Pairs of a file name and its text.
    files: &'static [(&'static str, &'static str)],
}

macro_rules! include_example_files {
    ($directory:literal, $($name:literal),*) => {
        &[$((
            $name,
            include_str!(concat!("../../../public/examples/", $directory, "/", $name)),
        )),*]
    };
}

pub const EXAMPLES: &[ExampleCluster] = &[
    ExampleCluster {
        title: "Two teams",
        summary: "8 queues, percentages, two jobs",
        top_queue_sizes: &[4, 3, 1],
        files: include_example_files!(
            "percentages",
            "capacity-scheduler.xml",
            "yarn-site.xml",
            "cluster.json",
            "jobs.json"
        ),
    },
    ExampleCluster {
        title: "Weights and a GPU partition",
        summary: "12 queues, weights, a gpu label",
        top_queue_sizes: &[3, 2, 2, 1],
        files: include_example_files!(
            "weights",
            "capacity-scheduler.xml",
            "yarn-site.xml",
            "resource-types.xml",
            "cluster.json"
        ),
    },
    ExampleCluster {
        title: "Shared cluster with mixed units",
        summary: "18 queues, vectors, rules and jobs",
        top_queue_sizes: &[8, 5, 5, 2],
        files: include_example_files!(
            "vectors",
            "capacity-scheduler.xml",
            "yarn-site.xml",
            "resource-types.xml",
            "cluster.json",
            "jobs.json"
        ),
    },
];

/// The minimal configuration with which a ResourceManager starts.
pub(super) const BLANK_EXAMPLE: ExampleCluster = ExampleCluster {
    title: "",
    summary: "",
    top_queue_sizes: &[],
    files: include_example_files!("blank", "capacity-scheduler.xml"),
};

impl ExampleCluster {
    pub(super) fn to_sources(&self) -> Vec<SourceFile> {
        self.files
            .iter()
            .map(|(name, text)| SourceFile::from_text(name, text))
            .collect()
    }
}
