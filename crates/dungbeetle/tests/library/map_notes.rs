//! What a task tells its user about the map and the starts.

use std::path::Path;

use image::GrayImage;

fn notes(settings: &[&str]) -> String {
    let defaults = ["world.blocks=[]", "instances=[{count=3}]"];
    crate::task("obstacle-avoidance", &[&defaults, settings].concat())
        .notes
        .join("\n")
}

fn map_notes(file: &Path, keys: &str) -> String {
    notes(&[&format!("world.map={{file='{}'{keys}}}", file.display())])
}

/// Nested squares, each given by half its side and its tone, from the innermost.
fn squares(path: &Path, rings: &[(u32, u8)]) {
    let tone = |x: u32, y: u32| {
        rings
            .iter()
            .find(|&&(half, _)| x.abs_diff(50).max(y.abs_diff(50)) <= half)
            .unwrap()
            .1
    };
    GrayImage::from_fn(101, 101, |x, y| [tone(x, y)].into())
        .save(path)
        .unwrap();
}

#[test]
fn a_doubtful_picture_gets_a_note_with_a_remedy() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plan.png");
    for (rings, remedy) in [
        (&[(30, 255), (32, 0), (50, 205)][..], "threshold = 128"),
        (&[(38, 190), (40, 0), (50, 255)], "threshold = 216"),
        (&[(40, 0), (45, 255), (50, 0)], "negate = true"),
        (&[(50, 255)], "no wall"),
    ] {
        squares(&path, rings);
        assert!(
            map_notes(&path, ",mm_per_unit=20").contains(remedy),
            "{rings:?}"
        );
    }
    squares(&path, &[(38, 255), (40, 0), (50, 255)]);
    assert_eq!(map_notes(&path, ",mm_per_unit=20"), "");
}

#[test]
fn a_mended_ros_map_says_what_was_mended() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hall.yaml");
    squares(&folder.path().join("hall.png"), &[(30, 254), (50, 205)]);
    let read = |image: &str, yaw: &str| {
        std::fs::write(
            &path,
            format!("image: {image}\nresolution: 0.02\norigin: [0, 0, {yaw}]\nfree_thresh: 0.2"),
        )
        .unwrap();
        map_notes(&path, "")
    };
    assert!(read("/no/such/hall.png", "0").contains("/no/such/hall.png does not exist"));
    assert!(read("hall.png", "-nan").contains("yaw"));
    assert_eq!(read("hall.png", "0"), "");
}

#[test]
fn a_drawing_says_when_its_scale_is_assumed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plan.svg");
    for (unit, is_noted) in [("px", true), ("mm", false)] {
        let size = format!(r#"width="2000{unit}" height="500{unit}""#);
        std::fs::write(
            &path,
            format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size}><circle r="50"/></svg>"#),
        )
        .unwrap();
        assert_eq!(map_notes(&path, "").contains("96 to the inch"), is_noted);
    }
}

#[test]
fn a_rival_region_and_a_goal_out_of_reach_are_named() {
    let halved = "world.walls=[{points=[[500,0],[500,900]]}]";
    assert!(notes(&[halved]).contains("world.inside"));
    assert_eq!(notes(&[halved, "world.inside=[100,100]"]), "");
    assert!(
        notes(&[halved, "instances=[{robot=[100,100,0],goal=[900,100]}]"])
            .contains("cannot reach the goal")
    );
    assert_eq!(
        notes(&[halved, "instances=[{robot=[100,100,0],goal=[495,100]}]"]),
        ""
    );
}
