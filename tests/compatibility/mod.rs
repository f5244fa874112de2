//! The command line of each release, which every later one must still take.

use crate::sandbox::Sandbox;

#[test]
fn every_released_command_keeps_its_flags() {
    for line in [include_str!("flags-v1.txt"), include_str!("flags-v2.txt")]
        .into_iter()
        .flat_map(str::lines)
    {
        let mut words = line.split(' ');
        let command = words.next().unwrap();
        let help = Sandbox::new().run(&[command, "-h"]).exits(0).stdout;
        let listed = help.lines().flat_map(|line| {
            line.split([' ', ',', '[', '='])
                .filter(|word| !word.is_empty())
                .take_while(|word| word.starts_with('-'))
        });
        let listed: Vec<_> = listed.collect();
        words.for_each(|flag| assert!(listed.contains(&flag), "{command} {flag}:\n{help}"));
    }
}
